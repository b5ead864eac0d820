"""The papers' experiments and the demo, composed from the public API."""
