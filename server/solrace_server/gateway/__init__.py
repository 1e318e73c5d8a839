"""Where bytes from the network become checked messages, and limits are enforced."""
