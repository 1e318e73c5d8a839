"""What each message or request does."""
