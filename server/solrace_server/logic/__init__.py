"""Races and rooms as state machines: commands and the time go in, and nothing here does I/O."""
