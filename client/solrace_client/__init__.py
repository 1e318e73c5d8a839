"""The Solrace client: a session, and the terminal and command line built on it."""

__version__ = "0.2.0"
