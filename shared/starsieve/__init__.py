"""Pick, from a flood of documents, the few that each reader cares about."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from starsieve.errors import InvalidInput as InvalidInput
    from starsieve.errors import StarsieveError as StarsieveError
    from starsieve.filtering.engine import Filter as Filter
    from starsieve.messages import Decision as Decision
    from starsieve.messages import Document as Document
    from starsieve.messages import Profile as Profile
    from starsieve.mfrc.clustering import Clustering as Clustering
    from starsieve.mfrc.clustering import cluster_pages as cluster_pages
    from starsieve.organiser.library import Library as Library

# Names load on first use: importing Numba takes longer than `starsieve --help` may.
_HOMES = {
    "Clustering": "starsieve.mfrc.clustering",
    "Decision": "starsieve.messages",
    "Document": "starsieve.messages",
    "Filter": "starsieve.filtering.engine",
    "InvalidInput": "starsieve.errors",
    "Library": "starsieve.organiser.library",
    "Profile": "starsieve.messages",
    "StarsieveError": "starsieve.errors",
    "cluster_pages": "starsieve.mfrc.clustering",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'starsieve' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
