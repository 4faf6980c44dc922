"""What the clusterer's process tells its worker."""

from typing import NamedTuple

from starsieve.windows.cutter import Cursor
from starsieve.windows.messages import OpenWindow


class Working(NamedTuple):
    window: Cursor | None  # its last page; None once it is done


class Clustered(NamedTuple):
    windows: int
    set_aside: int
    seconds: float


Report = Working | Clustered | OpenWindow | None
