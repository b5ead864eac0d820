"""MusicXML: ``reader`` opens a file, and ``part`` walks its bars."""
