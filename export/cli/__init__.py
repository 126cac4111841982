"""The `endgrain-lab` command line. The entry point, `main.main`, runs one of the `commands`, which share `options`."""
