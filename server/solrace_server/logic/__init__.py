"""Rooms and races as state machines. Time and randomness come in as arguments; nothing does I/O."""
