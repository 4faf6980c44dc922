"""Files that are dropped on the dashboard join the stream."""

import asyncio

from litestar import post
from litestar.datastructures import UploadFile
from litestar.handlers import HTTPRouteHandler
from litestar.params import FromQuery
from msgspec import Struct

from starsieve.errors import InvalidInput
from starsieve_agents.http.access.roles import Need
from starsieve_agents.http.api.common import TheBackend
from starsieve_agents.http.organiser.routes import Files
from starsieve_agents.http.organiser.uploads import UPLOAD_BYTES, UPLOAD_FILES, Options, Uploads
from starsieve_agents.pipeline.journal import Arrived
from starsieve_agents.sources.files.choices import DateStyle, Format
from starsieve_agents.sources.files.problems import Problem

SUBMITTED_AT_ONCE = 1000


class FilesReceipt(Struct, omit_defaults=True):
    new: int
    skipped: list[Problem]
    more_skipped: int = 0
    notices: list[Problem] = []


def files_route() -> HTTPRouteHandler:
    uploads = Uploads()

    @post("/api/files", status_code=200, request_max_body_size=UPLOAD_BYTES, needs=Need.SEND, tags=["Dashboard"])
    async def send_files(
        backend: TheBackend,
        data: Files,
        format: FromQuery[Format | None] = None,
        encoding: FromQuery[str | None] = None,
        dates: FromQuery[DateStyle | None] = None,
        text: FromQuery[str | None] = None,
    ) -> FilesReceipt:
        """Take the documents in these files, read as `starsieve send` reads them."""
        given = data.get("file", [])
        parts = given if isinstance(given, list) else [given]
        if not 0 < len(parts) <= UPLOAD_FILES or not all(isinstance(part, UploadFile) for part in parts):
            raise InvalidInput(f"send from 1 to {UPLOAD_FILES:,} files, as the parts named `file` of a multipart form")
        files = [(part.filename, await part.read()) for part in parts]
        pages, problems = await asyncio.to_thread(uploads.read, files, Options(format, encoding, dates, text))
        for start in range(0, len(pages), SUBMITTED_AT_ONCE):
            await backend.submit([Arrived(page) for page in pages[start : start + SUBMITTED_AT_ONCE]])
        return FilesReceipt(len(pages), problems.skipped, problems.count - len(problems.skipped), problems.notices)

    return send_files
