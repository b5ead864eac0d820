"""A tune's features, one module a set."""
