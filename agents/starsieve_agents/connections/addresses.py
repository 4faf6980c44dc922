"""Lists of servers, as options give them."""

from urllib.parse import urlsplit

from starsieve.errors import InvalidInput


def host_ports(servers: str, default_port: int, option: str) -> list[tuple[str, int]]:
    """Of HOST[:PORT], several with commas. Raises InvalidInput, which names the option."""
    if "@" in servers:  # not echoed: it may hold a password
        raise InvalidInput(f"{option} takes HOST:PORT alone; a user and a password have options of their own")
    try:
        parsed = [urlsplit(f"//{server.strip()}") for server in servers.split(",")]
        if all(each.hostname and each.port != 0 and not each.path for each in parsed):
            return [(each.hostname or "", each.port or default_port) for each in parsed]
    except ValueError:
        pass
    raise InvalidInput(f"{option} takes HOST:PORT, several with commas, not {servers!r}")
