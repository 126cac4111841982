"""Checks of a whole station, each failure with its fix.

`examine.examine`, behind `endgrain doctor`, runs the checks in `machine` and `equipment` and yields each diagnosis.
`python -m edge_app.doctor` is the installer's separate test, which judges and records one simulated board.
"""
