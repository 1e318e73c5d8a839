"""Where a server keeps its rooms and results: in its data folder, or in a shared database."""
