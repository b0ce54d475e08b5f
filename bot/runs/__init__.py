"""A run's life cycle. Slack and the terminal are two thin faces on it."""
