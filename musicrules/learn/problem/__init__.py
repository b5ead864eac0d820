"""From a table and the user's options to one task for each class."""
