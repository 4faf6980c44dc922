"""The organiser over HTTP."""

import asyncio
from collections.abc import Sequence
from typing import Annotated

from litestar import Controller, Router, delete, get, post, put
from litestar.di import NamedDependency, Provide
from litestar.exceptions import ClientException
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter, RawBody, SkipValidation
from litestar.response import File
from litestar.status_codes import HTTP_200_OK, HTTP_204_NO_CONTENT, HTTP_409_CONFLICT
from msgspec import Meta, Struct

from starsieve.errors import InvalidInput
from starsieve.messages import DocumentId
from starsieve.organiser.library import Library
from starsieve.organiser.paths import read_path
from starsieve.organiser.views import Titles, View
from starsieve.text.pages import Page
from starsieve_agents.connections.private import is_public
from starsieve_agents.http.access.accounts import slot_of
from starsieve_agents.http.access.ownership import caller_of
from starsieve_agents.http.access.roles import Need
from starsieve_agents.http.api.common import AnyRequest, Limit, while_wanted
from starsieve_agents.http.dashboard.settings import DashboardSettings
from starsieve_agents.http.organiser.forms import Files, TheOptions, TheUploads, read_form
from starsieve_agents.http.organiser.shelf import Listed, Shelf
from starsieve_agents.http.organiser.uploads import UPLOAD_BYTES, open_upload
from starsieve_agents.sources.files.problems import Problem, Problems
from starsieve_agents.sources.web.crawler import Limits, crawl
from starsieve_agents.sources.web.search import MOST_RESULTS, search

TheShelf = NamedDependency[SkipValidation[Shelf]]
Settings = NamedDependency[SkipValidation[DashboardSettings]]
TopicPath = Annotated[str, QueryParameter(description="Topic numbers joined by dots, such as 2.1; empty for the top.")]


class Libraries(Struct):
    items: list[Listed]
    websearch: bool


class FromWeb(Limits, frozen=True, forbid_unknown_fields=True):
    urls: Annotated[list[str], Meta(min_length=1, max_length=5000)]


class Websearch(Struct, forbid_unknown_fields=True):
    query: Annotated[str, Meta(min_length=1, max_length=1000)]
    results: Annotated[int, Meta(ge=1, le=MOST_RESULTS)] = 30


class Removal(Struct, forbid_unknown_fields=True):
    """The topic as the caller saw it. If it has changed since, nothing is removed."""

    path: Annotated[list[int], Meta(min_length=1)]
    size: int
    typical: DocumentId


class Outcome(Struct, omit_defaults=True):
    new: int
    updated: int
    unchanged: int
    skipped: list[Problem]
    more_skipped: int = 0  # beyond those that are listed
    notices: list[Problem] = []  # on what was added, such as text that is not read


class LibraryRoutes(Controller):
    """Every change is saved at once."""

    path = "/{name:str}"

    @put(status_code=HTTP_204_NO_CONTENT, sync_to_thread=True, request_max_body_size=UPLOAD_BYTES, needs=Need.WRITE)
    def create(self, shelf: TheShelf, request: AnyRequest, name: FromPath[str], body: RawBody) -> None:
        """New, with an empty body; or open a saved library, with its file as the body."""
        is_file = body or request.content_type[0] in ("application/octet-stream", "application/gzip")
        shelf.create(name, open_upload(body) if is_file else Library())

    @get(sync_to_thread=True, needs=Need.READ)
    def view(self, shelf: TheShelf, name: FromPath[str], path: TopicPath = "") -> View:
        with shelf.using(name) as library:
            return library.view(read_path(path))

    @delete(sync_to_thread=True, needs=Need.WRITE)
    def discard(self, shelf: TheShelf, name: FromPath[str]) -> None:
        shelf.delete(name)

    @get("/file", sync_to_thread=True, needs=Need.READ)
    def file(self, shelf: TheShelf, name: FromPath[str]) -> File:
        return File(shelf.file(name), filename=shelf.file(name).name, media_type="application/octet-stream")

    @get("/titles", sync_to_thread=True, needs=Need.READ)
    def titles(
        self,
        shelf: TheShelf,
        name: FromPath[str],
        path: TopicPath = "",
        topic: FromQuery[int | None] = None,
        q: FromQuery[str] = "",
        offset: Annotated[int, QueryParameter(ge=0)] = 0,
        limit: Limit = 100,
    ) -> Titles:
        with shelf.using(name) as library:
            return library.titles(read_path(path), topic=topic, search=q, offset=offset, limit=limit)

    @get("/document", sync_to_thread=True, needs=Need.READ)
    def document(self, shelf: TheShelf, name: FromPath[str], id: FromQuery[str]) -> Page:
        with shelf.using(name) as library:
            return library.document(id)

    @delete("/document", sync_to_thread=True, needs=Need.WRITE)
    def remove_document(self, shelf: TheShelf, name: FromPath[str], id: FromQuery[str]) -> None:
        with shelf.using(name) as library:
            library.remove_document(id)

    @post("/files", status_code=HTTP_200_OK, request_max_body_size=UPLOAD_BYTES, needs=Need.WRITE)
    async def add_files(
        self,
        request: AnyRequest,
        shelf: TheShelf,
        uploads: TheUploads,
        name: FromPath[str],
        data: Files,
        options: TheOptions,
        replace: Annotated[bool, QueryParameter(description="A document replaces the one with its id.")] = False,
    ) -> Outcome:
        shelf.file(name)
        return await _add(shelf, name, *await read_form(request, uploads, data, options), replace)

    @post("/web", status_code=HTTP_200_OK, needs=Need.WRITE)
    async def add_from_web(
        self, request: AnyRequest, shelf: TheShelf, chosen: Settings, name: FromPath[str], data: JSONBody[FromWeb]
    ) -> Outcome:
        shelf.file(name)  # fetch nothing for a library that is not there
        return await _add(shelf, name, *await while_wanted(request, _fetch(chosen, data.urls, data)), replace=True)

    @post("/websearch", status_code=HTTP_200_OK, needs=Need.WRITE)
    async def add_websearch(
        self, request: AnyRequest, shelf: TheShelf, chosen: Settings, name: FromPath[str], data: JSONBody[Websearch]
    ) -> Outcome:
        shelf.file(name)
        return await _add(shelf, name, *await while_wanted(request, _search(chosen, data)), replace=True)

    @post("/remove", status_code=HTTP_204_NO_CONTENT, sync_to_thread=True, needs=Need.WRITE)
    def remove_cluster(self, shelf: TheShelf, name: FromPath[str], data: JSONBody[Removal]) -> None:
        with shelf.using(name) as library:
            topic = library.topic(data.path)
            if (topic.size, str(topic.typical.id)) != (data.size, str(data.typical)):
                raise ClientException("the topic has changed since it was shown", status_code=HTTP_409_CONFLICT)
            library.remove_cluster(data.path)

    @post("/reorganise", status_code=HTTP_204_NO_CONTENT, sync_to_thread=True, needs=Need.WRITE)
    def reorganise(self, shelf: TheShelf, name: FromPath[str]) -> None:
        with shelf.using(name) as library:
            library.reorganise()


@get(sync_to_thread=True, needs=Need.READ)
def list_libraries(shelf: TheShelf, chosen: Settings) -> Libraries:
    return Libraries(shelf.listing(), bool(chosen.searxng))


def library_routes(settings: DashboardSettings) -> Router:
    common = settings.libraries and Shelf(settings.libraries)

    async def shelf(request: AnyRequest) -> Shelf:
        if not common:
            raise InvalidInput("this server keeps no libraries; start it with --libraries FOLDER")
        caller = caller_of(request)
        return common if caller.sees_all else common.private(slot_of(str(caller.name)))

    async def chosen() -> DashboardSettings:
        return settings

    given = {"shelf": Provide(shelf), "chosen": Provide(chosen)}
    return Router(
        "/api/libraries", route_handlers=[list_libraries, LibraryRoutes], dependencies=given, tags=["Organiser"]
    )


async def _search(settings: DashboardSettings, asked: Websearch) -> tuple[list[Page], Problems]:
    if not settings.searxng:
        raise InvalidInput("no search engine is set up; start the server with --searxng URL")
    urls = await search(settings.searxng, asked.query, asked.results)
    return await _fetch(settings, urls, Limits(max_pages=asked.results))


async def _fetch(settings: DashboardSettings, urls: Sequence[str], limits: Limits) -> tuple[list[Page], Problems]:
    found, problems = await crawl(urls, limits, None if settings.allow_private_fetch else is_public), Problems()
    for skipped in found.skipped:
        problems.report(skipped.url, skipped.cause)
    return found.pages, problems


async def _add(shelf: Shelf, name: str, pages: list[Page], problems: Problems, replace: bool) -> Outcome:
    def change() -> Outcome:
        with shelf.using(name) as library:
            added = library.add(pages, replace)
        return Outcome(*added, problems.skipped, problems.count - len(problems.skipped), problems.notices)

    return await asyncio.to_thread(change)
