"""One module a command or command group. Heavy libraries are imported inside the commands, so --help is quick."""
