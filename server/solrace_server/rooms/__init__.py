"""Open rooms: their timers, deals and saving, and what each connection is told."""
