"""Dates as people write them in files, turned into ISO 8601. An ambiguous one is refused, never guessed."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from starsieve_agents.sources.files.cells import number_in
from starsieve_agents.sources.files.problems import Mendable

DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})([./-])(\d{1,2})\2\d{2,4}")
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
LARGEST_SPREADSHEET_DAY = 100_000  # the year 2173; as epoch seconds, 2 January 1970
# The names that e-mail and RSS dates define (RFC 5322), and those that mean one zone. IST, for one, means several.
ZONE_HOURS = {
    "UT": 0,
    "EST": -5,
    "EDT": -4,
    "CST": -6,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "AKST": -9,
    "AKDT": -8,
    "HST": -10,
    "WET": 0,
    "WEST": 1,
    "CET": 1,
    "CEST": 2,
    "MEZ": 1,
    "MESZ": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "HKT": 8,
    "SGT": 8,
    "AWST": 8,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
}
BEFORE_OFFSET = re.compile(r"\b(?:GMT|UTC?)\s*(?=[+-]\d)")  # dateutil would reverse the sign, as POSIX does


class Dates:
    """Reads the dates of one file. Without a `style`, the first date like 31/01/2024 shows the order of the rest."""

    def __init__(self, style: str | None) -> None:
        self._style = style

    def read(self, written: str) -> str | int | float | None:
        text = written.strip()
        if not text:
            return None
        with suppress(ValueError):
            # Digits alone, other than YYYYMMDD, are a number: Python would read some epochs as a date and an hour.
            if len(text) == 8 or not text.replace(".", "").isdecimal():
                moment = datetime.fromisoformat(text)
                return moment.isoformat() if " " in text else text
        number = int(text) if text.isdecimal() and len(text) < 20 else number_in(text)
        return self._spelled(text) if number is None else self._counted(number)

    def _counted(self, number: int | float) -> str | int | float:
        if self._style == "epoch" or not 0 < number < LARGEST_SPREADSHEET_DAY:
            return number
        if self._style != "spreadsheet":
            raise Mendable(f"the time {number} may count days or seconds", "date count")
        return (SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))).isoformat()

    def _spelled(self, text: str) -> str:
        from dateutil.parser import parse

        day_first = self._day_first(text)
        try:
            # dateutil fills what is missing from a default: two defaults show whether it had to.
            one, other = (
                parse(BEFORE_OFFSET.sub("", text[:100]), default=default, dayfirst=day_first, tzinfos=_zone)
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            )
            if one == other:
                return one.isoformat()
        except (ValueError, OverflowError, KeyError):
            pass
        raise Mendable(f"the time {text[:100]!r} is not a whole date in a known zone", "time")

    def _day_first(self, text: str) -> bool:
        found = DAY_AND_MONTH.search(text)
        if found is None:
            return False
        first, second = int(found[1]), int(found[3])
        shown = "day-first" if first > 12 else "month-first" if second > 12 else None
        if self._style not in ("day-first", "month-first"):
            # With dots, the day comes first wherever dates are written so.
            self._style = shown or ("day-first" if found[2] == "." else None)
        if self._style is None and first != second:
            raise Mendable(f"the time {text!r} is ambiguous", "date order")
        if shown and shown != self._style:
            raise Mendable(f"the time {text!r} is {shown}, but this file's dates are {self._style}", "date order")
        return self._style == "day-first"


def _zone(name: str | None, offset: int | None) -> int | None:
    return offset if offset is not None or name is None else ZONE_HOURS[name] * 3600
