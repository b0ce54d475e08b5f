"""Tree search over prompts. `step` takes a stored `Search` one stage on, so a run that waits holds nothing."""
