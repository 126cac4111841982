"""Commands, found by `assembly.assemble`. They import heavy libraries only when run, so that --help is quick."""
