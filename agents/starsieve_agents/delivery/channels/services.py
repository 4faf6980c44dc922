"""Chat services and e-mail, by their Apprise URLs."""

import logging
import re
from urllib.parse import unquote

from apprise import Apprise, AppriseAsset, NotifyBase
from apprise.plugins import url_to_dict
from apprise.plugins.email import NotifyEmail

from starsieve.errors import InvalidInput
from starsieve_agents.connections.private import Refused
from starsieve_agents.connections.secret import MASK
from starsieve_agents.delivery.channels import chat, mail
from starsieve_agents.delivery.message import Message
from starsieve_agents.delivery.text import one_line

# Apprise also reaches the server's own desktop, log and serial ports. Those are not for whoever adds a destination.
HOSTED = (
    "slack discord tgram workflow workflows gchat zulip wxteams webex pover pbul line feishu lark dingtalk wecombot"
)
SELF_HOSTED = "mailto mmost rocket matrix ntfy gotify signal nctalk synology json form xml apprise"
SCHEMES = {*HOSTED.split(), *SELF_HOSTED.split(), *(f"{scheme}s" for scheme in SELF_HOSTED.split())}
READS_FILES = re.compile(r"template|pgp|wkd|.*(file|key_?path)$")
SECRET_CHARACTERS = 4  # shorter pieces of a URL are not masked in an error

_asset = AppriseAsset(
    app_id="starsieve",
    app_desc="starsieve",
    app_url="",
    image_url_mask="",
    image_url_logo="",
    async_mode=False,
    service_timeout=0,
)
logging.getLogger("apprise").propagate = False  # it quotes URLs; a failure is logged once it has been masked


def service_at(url: str) -> NotifyBase:
    """Raises InvalidInput, which does not quote the URL."""
    scheme, separator, _ = url.partition("://")
    if not separator or scheme.lower() not in {*SCHEMES, "https"}:
        raise InvalidInput(f"a destination's URL starts with http://, https:// or one of: {', '.join(sorted(SCHEMES))}")
    settings = url_to_dict(url)  # type: ignore[no-untyped-call]
    if settings and (options := list(filter(READS_FILES.match, settings.get("qsd", {})))):
        raise InvalidInput(f"the option `{options[0]}` is not supported: it would read files on the server")
    service = settings and Apprise.instantiate(url, asset=_asset)
    if not isinstance(service, NotifyBase) or (isinstance(service, NotifyEmail) and not service.targets):
        raise InvalidInput(f"this is not a valid {scheme}:// URL; Apprise's manual has the form for each service")
    return service


def shown(url: str, service: NotifyBase) -> str:
    if isinstance(service, NotifyEmail):
        return "mailto:" + ",".join(address for _, address in service.targets)
    return f"{url.partition('://')[0]}://{MASK} ({service.service_name})"


def server_of(url: str, service: NotifyBase) -> str | None:
    """The host that it connects to, if its URL says."""
    if isinstance(service, NotifyEmail):
        return str(service.smtp_host)
    # Elsewhere a token may stand in the host's place, and must not be sent to a name server.
    is_host = url.partition("://")[0].lower() not in HOSTED.split() and re.search(r"[.:]|^localhost$", service.host)
    return service.host.strip("[]") if is_host else None


def send(message: Message) -> None:
    """Blocks. Raises Refused."""
    url = message.destination.url
    service = service_at(url)
    try:
        if isinstance(service, NotifyEmail):
            mail.send(service, message)
        else:
            chat.send(service, message, _asset)
    except (Refused, OSError, RuntimeError) as error:
        raise Refused(one_line(_masked(str(error) or type(error).__name__, url), 300)) from None


def _masked(cause: str, url: str) -> str:
    pieces = re.split(r"[/:@?&=]", url.partition("://")[2])
    for piece in sorted({*pieces, *map(unquote, pieces)}, key=len, reverse=True):
        if len(piece) >= SECRET_CHARACTERS:
            cause = cause.replace(piece, MASK)
    return cause
