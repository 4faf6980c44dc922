"""Ways to put conditions to pages, without a filter."""

import numpy as np

from starsieve.messages import Profile, parse
from starsieve.query.conditions import compile_conditions
from starsieve.query.index import ConditionIndex
from starsieve.text.analysis import analyse, unpack
from starsieve.text.pages import accept


def conditions(lenient=False, **fields):
    return compile_conditions(parse({"id": "p", **fields}, Profile), lenient)


def page(document):
    return accept({"text": document} if isinstance(document, str) else document)


def find(index, documents):
    pages = [page(document) for document in documents]
    return index.find(pages, unpack(analyse(pages)))


def findings(documents, **fields):
    index = ConditionIndex()
    index.put(0, conditions(**fields))
    return find(index, documents)


def passing(documents, **fields):
    """The documents that meet every condition, and have an entry of `always` if there is one."""
    found = findings(documents, **fields)
    pairs = found.watched if "always" in fields else np.arange(len(documents)) << 32
    chosen = pairs[found.refusals(pairs) == 0] >> 32
    if "query" in fields:
        assert set(chosen) <= set(found.queried >> 32)
    return [documents[i] for i in chosen]
