"""Faults and scale, measured on real processes against the Slack stand-in and a simulated provider."""
