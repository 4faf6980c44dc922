"""A message as a few lines of chat, in the markup that the service reads and within its length."""

import html
import logging
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat

from starsieve.messages import Decision
from starsieve_agents.connections.private import Refused
from starsieve_agents.delivery.batches import Story
from starsieve_agents.delivery.message import Message
from starsieve_agents.delivery.text import counted, excerpt, headline, link_of, one_line, publisher

# No escape means the same to every service. So each character that could start a mention, a link or any other markup
# gives way to one that looks like it.
LOOKALIKES = str.maketrans("<>@[]*`~|\\", "‹›＠［］∗ʼ∼¦⧵")
AT_A_WORDS_EDGE = re.compile(r"(?<![^\W_])_|_(?![^\W_])")
ENTITY = re.compile(r"&(?=#?\w+;)")
TEAMS_CHARACTERS = 12_000  # Apprise says 1,000, but a card may take 28 KB
BRIEF_HEADLINES = 3


class Markup(NamedTuple):
    format: NotifyFormat
    link: Callable[[str, str], str]
    plain: Callable[[str], str]
    line_break: str


TEXT = Markup(NotifyFormat.TEXT, lambda text, url: f"{text} {url}", str, "\n")
MARKDOWN = Markup(NotifyFormat.MARKDOWN, lambda text, url: f"[{text}]({url})", str, "  \n")
HTML = Markup(
    NotifyFormat.HTML, lambda text, url: f'<a href="{html.escape(url)}">{html.escape(text)}</a>', html.escape, "<br>"
)


def inert(text: str) -> str:
    """
    >>> inert("<!channel> @here: [a](b) snake_case")
    '‹!channel› ＠here: ［a］(b) snake_case'
    """
    return ENTITY.sub("＆", AT_A_WORDS_EDGE.sub("ˍ", text.translate(LOOKALIKES)))


def send(service: NotifyBase, message: Message, asset: AppriseAsset) -> None:
    formats = service.notify_format if isinstance(service.notify_format, tuple) else (service.notify_format,)
    markup = HTML if formats[0] == NotifyFormat.HTML else MARKDOWN if NotifyFormat.MARKDOWN in formats else TEXT
    title = inert(message.subject)
    room = (TEAMS_CHARACTERS if "Teams" in str(service.service_name) else service.body_maxlen) - len(title) - 4
    body = next((body for body in _bodies(message, markup) if len(body) <= room), "…")
    notifier = Apprise(service, asset=asset)
    with notifier.notify(body, title, body_format=markup.format, log_level=logging.WARNING) as result:
        if not result:
            raise Refused("; ".join(entry.message for entry in result.logs()) or "the service refused the message")


def _bodies(message: Message, markup: Markup) -> Iterator[str]:
    """Ever shorter: first without the excerpts and most other headlines, then with fewer stories."""
    if not message.stories:
        yield "Deliveries will arrive here."
    for count, brief in [(len(message.stories), False), *((n, True) for n in range(len(message.stories), -1, -1))]:
        entries = [_entry(message, story, markup, brief) for story in message.stories[:count]]
        if more := message.count - count:
            entries.append(
                markup.link(counted(more, "more story", "more stories"), f"{message.destination.link_base}/")
            )
        yield (markup.line_break * 2).join(entries)


def _entry(message: Message, story: Story, markup: Markup, brief: bool) -> str:
    lead = story.lead
    notes = [
        one_line(lead.profile_id) if len(message.profiles) > 1 else None,
        publisher(lead),
        story.repeats and counted(story.repeats, "more report"),
    ]
    footer = [markup.plain(inert(note)) for note in notes if note] + [markup.link("Judge", message.judging_link(lead))]
    # A line that began with the document's text could be taken for a heading, a list or a command.
    lines = ["★ " + _titled(lead, markup)]
    if excerpt(lead) and not brief:
        lines.append(markup.plain(f"“{inert(excerpt(lead))}”"))
    lines += [f"Also: {_titled(other, markup)}" for other in story.others[: BRIEF_HEADLINES if brief else None]]
    return markup.line_break.join([*lines, "— " + " · ".join(footer)])


def _titled(decision: Decision, markup: Markup) -> str:
    title, url = inert(headline(decision)), link_of(decision.url)
    return markup.link(title, url) if url else markup.plain(title)
