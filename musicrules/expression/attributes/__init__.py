"""The attributes of a melody note, one module a family."""
