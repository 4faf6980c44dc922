"""Fills the templates of mail and of the page that judges a story. In HTML, every value is escaped."""

import re
from collections.abc import Iterable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from starsieve_agents.delivery import text


def _marked(passage: str, terms: Iterable[str]) -> Markup:
    """With the matching words in bold."""
    words = "|".join(map(re.escape, sorted(filter(None, terms), key=len, reverse=True)))
    pieces = re.split(rf"(?<![a-z])({words})(?![a-z])", passage, flags=re.IGNORECASE) if words else [passage]
    return Markup().join(Markup("<b>%s</b>") % piece if index % 2 else piece for index, piece in enumerate(pieces))


_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {"marked": _marked} | {
    one.__name__: one
    for one in (text.counted, text.excerpt, text.headline, text.link_of, text.one_line, text.publisher)
}


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)
