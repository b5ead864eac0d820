"""File formats, one module each. A reader takes bytes and a name, and returns the model."""
