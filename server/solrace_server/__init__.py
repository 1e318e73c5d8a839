"""The Solrace server: race logic without I/O, and the gateway, store and dealer around it."""
