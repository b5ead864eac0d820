"""How the attributes, classes and measurements of expression tables are spoken."""
