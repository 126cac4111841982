"""A simulated microscope, for practice and tests. How well its wood is recognised says nothing about real wood.

`draw` renders end grain from the anatomy in `species`, `draw_ruler` a steel rule, and `write_sample` a whole data set.
"""

from edge_app.simulation.ruler import draw_ruler
from edge_app.simulation.sample import write_sample
from edge_app.simulation.species import PRACTICE_SPECIES, STRANGERS
from edge_app.simulation.wood import FIELD_WIDTH_MM, draw

__all__ = ["FIELD_WIDTH_MM", "PRACTICE_SPECIES", "STRANGERS", "draw", "draw_ruler", "write_sample"]
