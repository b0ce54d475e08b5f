"""What keeps runs going with nobody watching: a durable queue, heartbeats and the clockwork."""
