"""Bytes and text, in and out, for every format."""
