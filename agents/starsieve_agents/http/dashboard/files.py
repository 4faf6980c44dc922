"""Files that are dropped on the dashboard join the stream."""

from litestar import post
from msgspec import Struct

from starsieve_agents.http.access.roles import Need
from starsieve_agents.http.api.common import AnyRequest, TheBackend
from starsieve_agents.http.organiser.forms import Files, TheOptions, TheUploads, read_form
from starsieve_agents.http.organiser.uploads import UPLOAD_BYTES
from starsieve_agents.pipeline.journal import Arrived
from starsieve_agents.sources.files.problems import Problem

SUBMITTED_AT_ONCE = 1000


class FilesReceipt(Struct, omit_defaults=True):
    new: int
    skipped: list[Problem]
    more_skipped: int = 0
    notices: list[Problem] = []


@post("/api/files", status_code=200, request_max_body_size=UPLOAD_BYTES, needs=Need.SEND, tags=["Dashboard"])
async def send_files(
    request: AnyRequest, backend: TheBackend, uploads: TheUploads, data: Files, options: TheOptions
) -> FilesReceipt:
    """Take the documents in these files, read as `starsieve send` reads them."""
    pages, problems = await read_form(request, uploads, data, options)
    for start in range(0, len(pages), SUBMITTED_AT_ONCE):
        await backend.submit([Arrived(page) for page in pages[start : start + SUBMITTED_AT_ONCE]])
    return FilesReceipt(len(pages), problems.skipped, problems.count - len(problems.skipped), problems.notices)
