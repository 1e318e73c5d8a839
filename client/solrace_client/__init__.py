"""The Solrace client: a session, and the terminal, bots and command line built on it."""

__version__ = "0.1.0"
