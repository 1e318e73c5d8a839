"""All of the server's SQL.

The journal is what is under way; it is written on the event loop before any message leaves, and
survives a crash. The archive is what has finished; it is written on a thread of its own, and
survives a power cut.
"""
