"""Fresh secret deals, proven winnable by worker processes."""
