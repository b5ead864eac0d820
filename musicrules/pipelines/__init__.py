"""What is done with one file to give its rows, for each kind of table."""
