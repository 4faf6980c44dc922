"""The headers that keep a page to its own scripts, styles and server."""

from base64 import b64encode
from hashlib import sha256


def page_headers(**sources: str) -> dict[str, str]:
    """Everything is forbidden but the given sources, such as `script_src="'self'"`."""
    forbidden = dict.fromkeys(("default_src", "base_uri", "frame_ancestors", "form_action"), "'none'")
    rules = (f"{name.replace('_', '-')} {value}" for name, value in (forbidden | sources).items())
    return {
        "content-security-policy": "; ".join(rules),
        "referrer-policy": "same-origin",
        "x-content-type-options": "nosniff",
        "cache-control": "no-cache",
    }


def hash_source(inline: str) -> str:
    return f"'sha256-{b64encode(sha256(inline.encode()).digest()).decode()}'"
