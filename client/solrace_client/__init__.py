"""The Solrace client: a session, and the terminal, bots and command line built on it."""
