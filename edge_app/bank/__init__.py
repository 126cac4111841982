"""Species banks: their format, their references and how they reach a station."""
