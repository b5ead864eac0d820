"""Clusters within a class, each described by a short rule."""
