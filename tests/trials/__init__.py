"""Trials of the server's promises, each a function of its size. See docs/reliability.md.

A trial raises if a promise is broken, and otherwise returns its figures. Timings are among the
figures, and are never asserted.
"""
