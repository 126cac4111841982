"""The station's command line.

`main.main` is the `endgrain` program. `main` holds the commands that run a station (the console, `demo` and `serve`),
and `assembly` adds those in `commands` and turns their errors into messages and exit statuses.
"""
