"""Files that a browser sent, read as the command line reads them."""

from collections.abc import Iterable
from concurrent.futures.process import BrokenProcessPool
from hashlib import blake2b
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from msgspec import Struct
from msgspec.structs import replace

from starsieve.errors import InvalidInput, UnreadableState
from starsieve.organiser.library import Library
from starsieve.text.pages import Page
from starsieve_agents.pipeline.child import ChildProcess, capped
from starsieve_agents.pipeline.mapping import FieldMapping
from starsieve_agents.sources.files.choices import DateStyle, Format, text_encoding
from starsieve_agents.sources.files.problems import Problems, Remedy
from starsieve_agents.sources.files.reader import Reader

UPLOAD_BYTES = 256 * 2**20  # also of the text in them, once unpacked
UPLOAD_FILES = 10_000
FILE_SECONDS, FILE_MEMORY = 120, 4 * 2**30
TOO_MUCH_TEXT = f"the files hold over {UPLOAD_BYTES:,} characters; add fewer at a time"
# In the words of the form in the dashboard.
REMEDIES: dict[Remedy, str] = {
    "encoding": "choose its encoding under Options",
    "text": "name the column or key with the text under Options",
    "format": "choose its format under Options",
    "date order": "choose how dates are written under Options",
    "date count": "choose how dates are written under Options",
    "time": "write it like 2024-01-31T09:30:00Z, or rename the column",
    "column": "rename the column",
}


class Options(Struct, frozen=True):
    """How to read the files, where they do not show it."""

    format: Format | None = None
    encoding: str | None = None
    dates: DateStyle | None = None
    text: str | None = None  # the column or key


class Uploads:
    """Reads in a child process: a workbook or a PDF can take any amount of memory and time."""

    def __init__(self) -> None:
        self._child = ChildProcess(niceness=5)

    def read(self, files: Iterable[tuple[str, bytes]], options: Options) -> tuple[list[Page], Problems]:
        options = replace(options, encoding=text_encoding(options.encoding))
        pages: list[Page] = []
        problems, room = Problems(REMEDIES), UPLOAD_BYTES
        with TemporaryDirectory() as folder:
            for name, content in files:
                suffix = PurePosixPath(name.lower().removesuffix(".gz")).suffix
                stored = Path(folder, "upload" + (suffix if suffix[1:10].isalnum() and len(suffix) < 10 else ""))
                stored.write_bytes(content)
                try:
                    found, met = self._child.call(capped, FILE_SECONDS, FILE_MEMORY, _read, stored, name, options, room)
                except (BrokenProcessPool, MemoryError):
                    problems.report(name, "reading it takes more memory or time than a file is given")
                    continue
                pages += found
                room -= sum(map(_size, found))
                problems.absorb(met, stored.as_posix(), name)
        return pages, problems


def open_upload(content: bytes) -> Library:
    with TemporaryDirectory() as folder:
        stored = Path(folder, "the file")
        stored.write_bytes(content)
        try:
            return Library.open(stored, most_bytes=2 * UPLOAD_BYTES)
        except UnreadableState as error:
            raise InvalidInput(str(error)) from None


def _read(stored: Path, name: str, options: Options, room: int) -> tuple[list[Page], Problems]:
    mapping = FieldMapping([f"text={options.text}"] if options.text else [])
    reader = Reader([stored], mapping, options.format, options.encoding, options.dates, Problems(REMEDIES))
    pages = []
    for record in reader.records():
        if (room := room - _size(record.page)) < 0:
            raise InvalidInput(TOO_MUCH_TEXT)
        pages.append(_named(record.page, name, stored) if record.page.id == record.file else record.page)
    return pages, reader.problems


def _size(page: Page) -> int:
    return len(page.title) + len(page.text)


def _named(page: Page, name: str, stored: Path) -> Page:
    """A browser does not tell a file's folder, so the name alone would not tell one `notes.txt` from another."""
    return replace(page, id=f"{name[:200]}#{blake2b(stored.read_bytes(), digest_size=6).hexdigest()}", url=None)
