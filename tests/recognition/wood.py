from edge_app.recognition.finding import Capture
from edge_app.simulation import draw
from edge_app.taxonomy.declared import Declaration

TEAK, BEECH, MAHOGANY, ASH = "Tectona grandis", "Fagus sylvatica", "Swietenia macrophylla", "Fraxinus americana"


def capture(species, spot=0, tree=100):
    """Of a tree that the practice bank has not seen."""
    return Capture(draw(species, tree, spot))


def declared(*names, **circumstances):
    return Declaration(names, **circumstances)
