"""Websockets, HTTP and rate limits. Nothing here knows of rooms."""
