"""One module a command. Heavy imports wait inside the function, to keep --help quick."""
