"""Render the HTML reports. They hold no script and load nothing."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=PackageLoader("starsieve_agents.cli.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.tests["web_address"] = lambda url: bool(url) and url.lower().startswith(("http://", "https://"))


def write_report(path: Path, template: str, sources: Sequence[Path], **values: object) -> None:
    names = ", ".join(source.name or str(source) for source in sources[:3]) + (" and more" if len(sources) > 3 else "")
    page = _TEMPLATES.get_template(template).render(source=names or "standard input", **values)
    path.write_text(page, encoding="utf-8", errors="replace")
