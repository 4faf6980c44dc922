"""Files that a browser sent, read as the command line reads them."""

from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from msgspec import Struct
from msgspec.structs import replace

from starsieve.errors import InvalidInput, UnreadableState
from starsieve.organiser.library import Library
from starsieve.text.pages import Page
from starsieve_agents.sources.files.problems import SHOWN, Problems
from starsieve_agents.sources.files.reader import Reader

UPLOAD_BYTES = 256 * 2**20  # also of the text in them, once unpacked


class Skipped(Struct):
    place: str
    cause: str


class _Collected(Problems):
    def __init__(self, stored: Path, name: str, skipped: list[Skipped]) -> None:
        super().__init__()
        self._stored, self._name, self._skipped = stored.as_posix(), name, skipped

    def report(self, place: str, cause: str) -> None:
        if len(self._skipped) < SHOWN:
            self._skipped.append(Skipped(place.replace(self._stored, self._name), cause))


def read_uploads(files: Iterable[tuple[str, bytes]]) -> tuple[list[Page], list[Skipped]]:
    pages: list[Page] = []
    skipped: list[Skipped] = []
    characters = 0
    with TemporaryDirectory() as folder:
        for name, content in files:
            suffix = PurePosixPath(name.lower().removesuffix(".gz")).suffix
            stored = Path(folder, "upload" + (suffix if suffix[1:10].isalnum() and len(suffix) < 10 else ""))
            stored.write_bytes(content)
            reader = Reader([stored])
            reader.problems = _Collected(stored, name, skipped)
            for record in reader.records():
                characters += len(record.page.title) + len(record.page.text)
                if characters > UPLOAD_BYTES:
                    raise InvalidInput(f"the files hold over {UPLOAD_BYTES:,} characters; use `starsieve library add`")
                pages.append(record.page if record.line else _named(record.page, name, content))
    return pages, skipped


def open_upload(content: bytes) -> Library:
    with TemporaryDirectory() as folder:
        stored = Path(folder, "the file")
        stored.write_bytes(content)
        try:
            return Library.open(stored, most_bytes=2 * UPLOAD_BYTES)
        except UnreadableState as error:
            raise InvalidInput(str(error)) from None


def _named(page: Page, name: str, content: bytes) -> Page:
    """A browser does not tell a file's folder, so the name alone would let one `notes.txt` replace another."""
    return replace(page, id=f"{name[:200]}#{blake2b(content, digest_size=6).hexdigest()}", url=None)
