"""Finds the domains, URLs, e-mail addresses and IP addresses of a text, and looks each up among the indicators."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address

from starsieve.query import indicators
from starsieve.query.indicators import IPV4, IPV4_IN_IPV6, LABEL, LONGEST_HOST, MAILBOX, Key
from starsieve.query.letters import ALPHANUMERIC
from starsieve.query.tree import Indicator

# Searching for a dot is many times faster than trying each word. What stands before the dot is then read backwards.
FROM_FIRST_DOT = re.compile(rf"\.(?<=\w\.){LABEL}(?:\.{LABEL})*+")
LABEL_BACKWARDS, MAILBOX_BACKWARDS = re.compile(LABEL), re.compile(rf"@({MAILBOX})?")
# What clings to a host without being part of it: an escape such as %2F, a dash, or the rest of a compound word.
HOST = re.compile(r"(?:%[\da-f]{2})?[-_]*(?P<host>\w.*\.(?:xn--[\w-]++|[^\W_]++))[^.]*+", re.IGNORECASE)
REST = re.compile(r"(:\d+)?([/?#][^\s<>\"]{0,3000})?")
FOUR = re.compile(rf"(?<!{ALPHANUMERIC})(?<!\d\.){IPV4}(?![^\W_]|\.\d)")
SIX = re.compile(rf"(?<![\da-z])(?:[\da-f]{{0,4}}:){{2,8}}(?:{IPV4}|[\da-f]{{0,4}})(?![\da-z])", re.IGNORECASE)
PART_ENDS = "/?#&)],;'"
LONGEST_LABEL = 64

PlacedKey = tuple[Key, int, int]


class AddressFinder:
    def __init__(self) -> None:
        self._atoms: dict[Key, list[int]] = {}
        self._prefix_lengths: set[int] = set()
        self._rest_lengths: dict[str, set[int]] = {}  # by host, of what follows it in the URLs

    def __bool__(self) -> bool:
        return bool(self._atoms)

    def add(self, number: int, atom: Indicator) -> None:
        for key in atom.keys:
            self._atoms.setdefault(key, []).append(number)
            if isinstance(key, tuple):
                self._prefix_lengths.add(key[0])
            elif url := re.match(r"(.*?)[:/?#]", key):
                self._rest_lengths.setdefault(url[1], set()).add(len(key) - len(url[1]))

    def find(self, written: str) -> Iterator[tuple[int, int, int]]:
        """Each atom, with its start and its end."""
        text, places, shifts = indicators.refanged_with_shifts(written)
        for key, start, end in self._keys(text):
            for atom in self._atoms.get(key, ()):
                yield atom, start + shifts[bisect_right(places, start) - 1], end + shifts[bisect_right(places, end) - 1]

    def _keys(self, text: str) -> Iterator[PlacedKey]:
        for tail in FROM_FIRST_DOT.finditer(text):
            dot, end = tail.span()
            if head := LABEL_BACKWARDS.match(text[max(dot - LONGEST_LABEL, 0) : dot][::-1]):
                start = dot - head.end()
                if self._prefix_lengths:
                    yield from self._networks(FOUR.finditer(text, start, end))
                if text[end : end + 1] != "@" and (
                    host := HOST.fullmatch(text, start - (text[start - 1 : start] == "%"), end)
                ):
                    yield from self._names(text, *host.span("host"))
        if self._prefix_lengths and ("::" in text or text.count(":") > 5):
            yield from self._networks(SIX.finditer(text))

    def _names(self, text: str, start: int, end: int) -> Iterator[PlacedKey]:
        host = indicators.plain_host(text[start:end])
        for domain in indicators.domains_of(host):
            yield domain, start, end
            if domain != host:
                yield f".{domain}", start, end
            if (lengths := self._rest_lengths.get(domain)) and (rest := REST.match(text, end)):
                for beginning in _beginnings(rest[1] or "", rest[2] or "", lengths) - {""}:
                    yield domain + beginning, start, rest.end()
        if text[start - 1 : start] == "@" and (
            box := MAILBOX_BACKWARDS.match(text[max(start - LONGEST_HOST, 0) : start][::-1])
        ):
            mailbox = (box[1] or "")[::-1].lstrip(".-")
            for name in {"", mailbox.casefold()}:
                yield f"{name}@{host}", start - len(mailbox) - 1, end

    def _networks(self, candidates: Iterator[re.Match[str]]) -> Iterator[PlacedKey]:
        for found in candidates:
            if (address := _address(found[0])) is not None:
                yield from (((size, address >> 128 - size), *found.span()) for size in self._prefix_lengths)


def _beginnings(port: str, path: str, lengths: set[int]) -> set[str]:
    """A URL stands for itself and for what lies under it. Without a port, it stands for any."""
    wholes = {indicators.plain_rest(path), indicators.plain_rest(port + path)}
    return {whole[:length] for whole in wholes for length in lengths if whole[length : length + 1] in PART_ENDS}


def _address(text: str) -> int | None:
    with suppress(ValueError):
        if ":" not in text:
            return IPV4_IN_IPV6 | int(IPv4Address(bytes(map(int, text.split(".")))))
        return int(IPv6Address(re.sub(r"^:(?!:)|(?<!:):$", "", text)))
    return None
