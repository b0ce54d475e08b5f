from tests.databases import database_url
from tests.juries import jury, open_jury

__all__ = ["database_url", "jury", "open_jury"]
