"""The Live rig: Prompt Jury and its rivals on real models, with one meter and one judge."""
