"""Whom a TLS connection trusts."""

import ssl
from pathlib import Path

from starsieve.errors import InvalidInput

# From Python 3.13 on this check is the default. It refuses an authority that plain `openssl req -x509` has made.
PEDANTRY = ssl.VERIFY_X509_STRICT


def trusting(ca: Path | None, option: str) -> ssl.SSLContext:
    """Verifies certificate and host name against this authority, or else the system's. `option` has named the file."""
    try:
        context = ssl.create_default_context(cafile=ca)
    except OSError as error:
        raise InvalidInput(f"{option} {ca} is not a PEM certificate: {error}") from None
    context.verify_flags &= ~PEDANTRY
    return context
