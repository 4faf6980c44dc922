"""Options that several commands share."""

from pathlib import Path
from typing import Any

import click

from starsieve_agents.connections.options import FILE, as_secret, bundle, option
from starsieve_agents.http.access.oidc_settings import OidcSettings
from starsieve_agents.http.api.settings import HttpSettings
from starsieve_agents.http.dashboard.settings import DashboardSettings

DEFAULT_PORT = 8600
FOLDER = click.Path(file_okay=False, path_type=Path)


def _http_settings(libraries: Path | None, allow_private_fetch: bool, searxng: str | None, **own: Any) -> HttpSettings:
    oidc = {name.removeprefix("oidc_"): own.pop(name) for name in list(own) if name.startswith("oidc_")}
    if oidc["client_id"] and not oidc["issuer"]:
        raise click.UsageError("--oidc-client-id needs --oidc-issuer")
    return HttpSettings(
        **own,
        oidc=OidcSettings(**oidc) if oidc["issuer"] else None,
        dashboard=DashboardSettings(libraries, allow_private_fetch, searxng),
    )


http_options = bundle(
    "http",
    _http_settings,
    host=option("--host", default="127.0.0.1", help="Address to listen on. Any but loopback needs --token."),
    port=option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, help="HTTP port; 0 picks a free one."),
    token=option(
        "--token",
        callback=as_secret,
        help="An admin's key; with it, every request needs a key. Best given as STARSIEVE_TOKEN.",
    ),
    allowed_hosts=option(
        "--allow-host", metavar="NAME", multiple=True, help="A name by which a proxy of yours serves this. Repeatable."
    ),
    public_url=option("--public-url", metavar="URL", default="", help="The address behind a proxy, with any prefix."),
    oidc_issuer=option("--oidc-issuer", metavar="URL", help="Let people sign in at this OpenID Connect provider."),
    oidc_client_id=option("--oidc-client-id", metavar="ID", help="As this server is registered there."),
    oidc_client_secret=option("--oidc-client-secret", callback=as_secret, help="Best given in the environment."),
    oidc_ca=option("--oidc-ca", type=FILE, help="The provider's authority (PEM)."),
    oidc_scope=option("--oidc-scope", default="openid email profile", help="The scopes to ask for."),
    oidc_name_claim=option("--oidc-name-claim", metavar="CLAIM", default="email", help="Holds a person's name."),
    oidc_role_claim=option("--oidc-role-claim", metavar="CLAIM", default="roles", help="Holds their roles or groups."),
    oidc_roles=option(
        "--oidc-role", metavar="VALUE=ROLE", multiple=True, help="Gives a role for a value of that claim. Repeatable."
    ),
    libraries=option("--libraries", type=FOLDER, help="Folder for the organiser's saved libraries."),
    allow_private_fetch=option(
        "--allow-private-fetch",
        is_flag=True,
        help="Let sources, destinations and the organiser reach private addresses.",
    ),
    searxng=option("--searxng", metavar="URL", help="SearXNG endpoint for the organiser's web search."),
)
map_option = click.option(
    "--map",
    "mapping",
    metavar="FIELD=PATH",
    multiple=True,
    help="Where a document's field lies in your records, such as text=body.content or id=@key. Repeatable.",
)
feedback_wait_option = click.option(
    "--feedback-wait",
    type=click.FloatRange(min=0),
    default=60.0,
    metavar="SECONDS",
    help="How long feedback waits for its document before it becomes a dead letter.",
)
