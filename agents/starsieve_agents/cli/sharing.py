"""The options that say whose a source or a destination is, and who else sees it."""

import click

owner_option = click.option("--owner", metavar="NAME", help="For an admin: whose it is.")
share_option = click.option(
    "--share",
    "shared_with",
    metavar="NAME",
    multiple=True,
    # None leaves the sharing as it was.
    callback=lambda _context, _option, names: list(filter(None, names)) if names else None,
    help="Who else sees it: a name, '*' for every member, or '' for nobody. Repeatable.",
)
