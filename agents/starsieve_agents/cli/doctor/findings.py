"""What a check found."""

from typing import Literal

from msgspec import Struct


class Finding(Struct, omit_defaults=True):
    """`fail`: a worker will not run, or may lose data. `warn`: it runs, within a limit."""

    status: Literal["ok", "warn", "fail"]
    check: str
    found: str
    mend: str = ""
