"""Screens that need no room. Each is opened by awaiting it."""
