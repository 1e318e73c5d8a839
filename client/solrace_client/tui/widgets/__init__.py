"""Parts of screens. They turn data into rows, and know nothing of the app."""
