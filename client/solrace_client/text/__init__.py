"""Laying out text and putting figures into words, for the commands and the screens alike."""
