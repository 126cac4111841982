"""Names, ranks and CITES listings."""
