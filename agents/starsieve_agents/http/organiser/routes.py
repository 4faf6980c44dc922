"""The organiser over HTTP."""

import asyncio
from collections.abc import Sequence
from typing import Annotated

from litestar import Controller, Router, delete, get, post, put
from litestar.datastructures import UploadFile
from litestar.di import NamedDependency, Provide
from litestar.enums import RequestEncodingType
from litestar.exceptions import ClientException
from litestar.params import Body, FromPath, FromQuery, QueryParameter, SkipValidation
from litestar.response import File
from litestar.status_codes import HTTP_200_OK, HTTP_204_NO_CONTENT, HTTP_409_CONFLICT
from msgspec import Meta, Struct

from starsieve.errors import InvalidInput
from starsieve.messages import DocumentId
from starsieve.organiser.library import Library
from starsieve.organiser.paths import read_path
from starsieve.organiser.views import Titles, View
from starsieve.text.pages import Page
from starsieve_agents.http.api.common import Limit
from starsieve_agents.http.dashboard.settings import DashboardSettings
from starsieve_agents.http.organiser.shelf import Listed, Shelf
from starsieve_agents.http.organiser.uploads import UPLOAD_BYTES, Skipped, open_upload, read_uploads
from starsieve_agents.sources.web.addresses import is_public
from starsieve_agents.sources.web.crawler import Limits, crawl
from starsieve_agents.sources.web.search import MOST_RESULTS, search

TheShelf = NamedDependency[SkipValidation[Shelf]]
Settings = NamedDependency[SkipValidation[DashboardSettings]]
Uploads = Annotated[list[UploadFile], Body(media_type=RequestEncodingType.MULTI_PART)]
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


class Outcome(Struct):
    new: int
    updated: int
    unchanged: int
    skipped: list[Skipped]


class LibraryRoutes(Controller):
    """Every change is saved at once."""

    path = "/{name:str}"

    @put(status_code=HTTP_204_NO_CONTENT, sync_to_thread=True, request_max_body_size=UPLOAD_BYTES)
    def create(self, shelf: TheShelf, name: FromPath[str], body: bytes) -> None:
        """New, with an empty body; or open a saved library, with its file as the body."""
        shelf.create(name, open_upload(body) if body else Library())

    @get(sync_to_thread=True)
    def view(self, shelf: TheShelf, name: FromPath[str], path: TopicPath = "") -> View:
        with shelf.reading(name) as library:
            return library.view(read_path(path))

    @delete(sync_to_thread=True)
    def discard(self, shelf: TheShelf, name: FromPath[str]) -> None:
        shelf.delete(name)

    @get("/file", sync_to_thread=True)
    def file(self, shelf: TheShelf, name: FromPath[str]) -> File:
        return File(shelf.file(name), filename=shelf.file(name).name, media_type="application/octet-stream")

    @get("/titles", sync_to_thread=True)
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
        with shelf.reading(name) as library:
            return library.titles(read_path(path), topic=topic, search=q, offset=offset, limit=limit)

    @get("/document", sync_to_thread=True)
    def document(self, shelf: TheShelf, name: FromPath[str], id: FromQuery[str]) -> Page:
        with shelf.reading(name) as library:
            return library.document(id)

    @post("/files", status_code=HTTP_200_OK, request_max_body_size=UPLOAD_BYTES)
    async def add_files(self, shelf: TheShelf, name: FromPath[str], data: Uploads) -> Outcome:
        files = [(file.filename, await file.read()) for file in data]
        return await _add(shelf, name, *await asyncio.to_thread(read_uploads, files))

    @post("/web", status_code=HTTP_200_OK)
    async def add_from_web(self, shelf: TheShelf, chosen: Settings, name: FromPath[str], data: FromWeb) -> Outcome:
        return await _fetch(shelf, chosen, name, data.urls, data)

    @post("/websearch", status_code=HTTP_200_OK)
    async def add_websearch(self, shelf: TheShelf, chosen: Settings, name: FromPath[str], data: Websearch) -> Outcome:
        if not chosen.searxng:
            raise InvalidInput("no search engine is set up; start the server with --searxng URL")
        urls = await search(chosen.searxng, data.query, data.results)
        return await _fetch(shelf, chosen, name, urls, Limits(max_pages=data.results))

    @post("/remove", status_code=HTTP_204_NO_CONTENT, sync_to_thread=True)
    def remove_cluster(self, shelf: TheShelf, name: FromPath[str], data: Removal) -> None:
        with shelf.changing(name) as library:
            topic = library.topic(data.path)
            if (topic.size, str(topic.typical.id)) != (data.size, str(data.typical)):
                raise ClientException("the topic has changed since it was shown", status_code=HTTP_409_CONFLICT)
            library.remove_cluster(data.path)

    @post("/reorganise", status_code=HTTP_204_NO_CONTENT, sync_to_thread=True)
    def reorganise(self, shelf: TheShelf, name: FromPath[str]) -> None:
        with shelf.changing(name) as library:
            library.reorganise()


@get(sync_to_thread=True)
def list_libraries(shelf: TheShelf, chosen: Settings) -> Libraries:
    return Libraries(shelf.listing(), bool(chosen.searxng))


def library_routes(settings: DashboardSettings) -> Router:
    folder = settings.libraries and Shelf(settings.libraries)

    async def shelf() -> Shelf:
        if not folder:
            raise InvalidInput("this server keeps no libraries; start it with --libraries FOLDER")
        return folder

    async def chosen() -> DashboardSettings:
        return settings

    given = {"shelf": Provide(shelf), "chosen": Provide(chosen)}
    return Router(
        "/api/libraries", route_handlers=[list_libraries, LibraryRoutes], dependencies=given, tags=["Organiser"]
    )


async def _fetch(shelf: Shelf, settings: DashboardSettings, name: str, urls: Sequence[str], limits: Limits) -> Outcome:
    shelf.file(name)  # fetch nothing for a library that is not there
    found = await crawl(urls, limits, None if settings.allow_private_fetch else is_public)
    return await _add(shelf, name, found.pages, [Skipped(one.url, one.cause) for one in found.skipped])


async def _add(shelf: Shelf, name: str, pages: list[Page], skipped: list[Skipped]) -> Outcome:
    def change() -> Outcome:
        with shelf.changing(name) as library:
            return Outcome(*library.add(pages), skipped)

    return await asyncio.to_thread(change)
