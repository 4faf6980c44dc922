"""The form that uploads files, to a library or to the stream."""

import asyncio
from typing import Annotated, Any

from litestar.datastructures import UploadFile
from litestar.di import NamedDependency, Provide
from litestar.enums import RequestEncodingType
from litestar.params import Body, FromQuery, QueryParameter, SkipValidation

from starsieve.errors import InvalidInput
from starsieve.text.pages import Page
from starsieve_agents.http.api.common import AnyRequest, while_wanted
from starsieve_agents.http.organiser.uploads import UPLOAD_FILES, Options, Uploads
from starsieve_agents.sources.files.choices import DateStyle, Format
from starsieve_agents.sources.files.problems import Problems

TheUploads = NamedDependency[SkipValidation[Uploads]]
TheOptions = NamedDependency[SkipValidation[Options]]
# The parser refuses a form of more parts without saying why, so `read_form` has a lower limit of its own.
Files = Annotated[
    dict[str, Any], Body(media_type=RequestEncodingType.MULTI_PART, multipart_form_part_limit=10 * UPLOAD_FILES)
]


def form_dependencies() -> dict[str, Provide]:
    """`uploads` and `options`, for the routes that call `read_form`."""
    uploads = Uploads()
    return {"uploads": Provide(lambda: uploads, sync_to_thread=False), "options": Provide(_options)}


async def read_form(
    request: AnyRequest, uploads: Uploads, form: dict[str, Any], options: Options
) -> tuple[list[Page], Problems]:
    """The documents in the form's files, whatever its parts are named."""
    parts = [part for named in form.values() for part in (named if isinstance(named, list) else [named])]
    if not parts or not all(isinstance(part, UploadFile) for part in parts):
        raise InvalidInput("send one or more files, and nothing else, as a multipart form")
    if len(parts) > UPLOAD_FILES:
        raise InvalidInput(f"these are {len(parts):,} files; add up to {UPLOAD_FILES:,} at a time")
    files = [(part.filename, await part.read()) for part in parts]
    return await while_wanted(request, asyncio.to_thread(uploads.read, files, options))


async def _options(
    format: FromQuery[Format | None] = None,
    encoding: FromQuery[str | None] = None,
    dates: FromQuery[DateStyle | None] = None,
    text: Annotated[str | None, QueryParameter(description="The column or key that holds the text.")] = None,
) -> Options:
    return Options(format, encoding, dates, text)
