"""The embedded model of the extra `local`. Nothing here imports the extra until a model is asked for."""

from core.embedded.server import Served, serve

__all__ = ["DEFAULT_MODEL", "Served", "serve"]

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
