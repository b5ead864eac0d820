"""The work of the commands that read music files: from each file to its rows."""
