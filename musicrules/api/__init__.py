"""The functions that users call, one a command."""
