"""Pictures before they are described: loading, preparing, judging quality and altering."""
