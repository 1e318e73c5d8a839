"""All of the server's SQL and files.

The journal is what is under way. It is written before any message leaves, so it survives a crash,
and is synced to the disk every second. The archive is what has finished. It is synced with each
write, so it survives a power cut. Each has a thread of its own for all that waits for the disk.
"""
