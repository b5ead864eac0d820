"""From a file's notes to one clean melody and its 150 features."""
