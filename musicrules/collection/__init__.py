"""Finding a user's files, pairing them, and reading what the user says about them."""
