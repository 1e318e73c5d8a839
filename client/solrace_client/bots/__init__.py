"""Computer opponents, who play on the public client session and see what a person sees."""
