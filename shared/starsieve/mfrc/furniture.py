"""Take a site's menus, footers and name out of its pages, which would otherwise cluster by site.

Extracting the main content of HTML removes most of them. This catches the rest, and plain text that was scraped.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from starsieve.mfrc.links import site_of
from starsieve.text.pages import Page

FEWEST_PAGES = 4
SAMPLE = 24
USUAL_SHARE = 0.7  # of a site's pages
SHORTEST_RUN = 4  # of usual words. Prose has them too, but seldom so many in a row
SHORTEST_RUN_AT_AN_END = 2  # as in "Oil slips | Reuters"
WORTH_REMOVING = 0.05  # of the sample's characters


def without_furniture(pages: Sequence[Page]) -> list[Page]:
    titles, texts = [page.title for page in pages], [page.text for page in pages]
    sites = defaultdict(list)
    for row, page in enumerate(pages):
        if page.url:
            sites[site_of(page.url)].append(row)
    for rows in sites.values():
        for field in (titles, texts) if len(rows) >= FEWEST_PAGES else ():
            if usual := _usual_words([field[row] for row in rows]):
                for row in rows:
                    field[row] = _without(field[row], usual) or field[row]
    return [replace(page, title=title, text=text) for page, title, text in zip(pages, titles, texts, strict=True)]


def _usual_words(texts: Sequence[str]) -> set[str]:
    """None, unless they add up to furniture."""
    distinct = list(dict.fromkeys(texts))
    sample = distinct[:: 1 + len(distinct) // SAMPLE]
    if len(sample) < FEWEST_PAGES:
        return set()
    holders = Counter(word for text in sample for word in set(text.split()))
    usual = {word for word, count in holders.items() if count >= USUAL_SHARE * len(sample)}
    before, after = (sum(len(_without(text, words)) for text in sample) for words in (set(), usual))
    return usual if after < (1 - WORTH_REMOVING) * before else set()


def _without(text: str, usual: set[str]) -> str:
    runs = [(is_usual, list(words)) for is_usual, words in groupby(text.split(), usual.__contains__)]
    return " ".join(
        " ".join(words)
        for at, (is_usual, words) in enumerate(runs)
        if not is_usual or len(words) < (SHORTEST_RUN if 0 < at < len(runs) - 1 else SHORTEST_RUN_AT_AN_END)
    )
