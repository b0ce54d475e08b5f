"""Calls to any OpenAI-compatible server: paid for once, within a budget, and retried in one place."""
