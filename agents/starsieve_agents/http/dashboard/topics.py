"""Routes for the topic views of what is not a library: a profile's deliveries, and windows."""

import asyncio
from typing import Annotated

from litestar import get, post
from litestar.params import JSONBody, QueryParameter
from litestar.status_codes import HTTP_200_OK
from msgspec import Meta, Struct

from starsieve.messages import Document
from starsieve.organiser.library import Library
from starsieve.organiser.views import Title, View
from starsieve_agents.http.access.roles import Need
from starsieve_agents.http.api.common import TheBackend
from starsieve_agents.pipeline.history import History

MOST_DOCUMENTS = 20_000


class Question(Struct, forbid_unknown_fields=True):
    documents: Annotated[list[Document], Meta(max_length=MOST_DOCUMENTS)]
    path: Annotated[list[int], Meta(max_length=50)] = []


class Organised(Struct):
    view: View
    titles: list[Title]


class TracedCluster(Struct):
    cluster_id: int
    size: int
    keywords: list[str]


class TracedWindow(Struct):
    window: int
    window_start: str
    window_end: str
    clusters: list[TracedCluster]


@post("/api/topics", status_code=HTTP_200_OK, sync_to_thread=True, tags=["Organiser"], needs=Need.READ)
def organise(data: JSONBody[Question]) -> Organised:
    """Organise documents without keeping them. The same documents give the same topics on every worker."""
    library = Library(data.documents)
    return Organised(library.view(data.path), library.titles(data.path).items)


@get("/api/traces", tags=["Clusters"], needs=Need.READ)
async def traces(
    backend: TheBackend,
    last: Annotated[int, QueryParameter(ge=1, le=2**62)],
    limit: Annotated[int, QueryParameter(ge=1, le=48)] = 12,
) -> list[TracedWindow]:
    """The size of each cluster in the windows up to `last`, oldest first."""
    return await asyncio.to_thread(_traces, backend.history, range(max(1, last - limit + 1), last + 1))


def _traces(history: History, numbers: range) -> list[TracedWindow]:
    traced = []
    for messages in filter(None, map(history.window, numbers)):
        clusters = [TracedCluster(one.cluster_id, one.size, one.keywords) for one in messages if one.part == 1]
        traced.append(TracedWindow(messages[0].window, messages[0].window_start, messages[0].window_end, clusters))
    return traced
