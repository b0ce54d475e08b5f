"""The optimizer: tables, prompts, models, search, feedback and scores."""
