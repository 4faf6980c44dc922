"""Where Redis is and how to sign in."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, unquote, urlsplit

from starsieve.errors import InvalidInput
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.secret import Secret, reveal

if TYPE_CHECKING:
    import redis
    import redis.asyncio

CONNECT_SECONDS = 3
REPLY_SECONDS = 30
URL_FORM = "--redis takes redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS; %-encode the password"


@dataclass(frozen=True)
class RedisSettings:
    """A password in the URL moves to `password`, so `url` is safe to show. A `ca` or a `cert` implies TLS."""

    url: str
    password: Secret | None = None
    ca: Path | None = None
    cert: Path | None = None
    key: Path | None = None

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url if "://" in self.url else f"redis://{self.url}")
            _ = parts.port
        except ValueError:
            raise InvalidInput(URL_FORM) from None
        # An @ after the host means that a password with a / ? or # in it was cut short.
        stray = "@" in parts.path + parts.query + parts.fragment or "password" in parse_qs(parts.query)
        if parts.scheme not in ("redis", "rediss") or not parts.hostname or stray:
            raise InvalidInput(URL_FORM)
        if parts.password:
            in_url = Secret(unquote(parts.password))
            object.__setattr__(self, "password", self.password or in_url)
        user = f"{parts.username}@" if parts.username else ""
        scheme = "rediss" if self.ca or self.cert else parts.scheme
        shown = parts._replace(scheme=scheme, netloc=user + parts.netloc.rpartition("@")[2])
        object.__setattr__(self, "url", shown.geturl())

    def connect(self, **options: Any) -> "redis.Redis":
        """Connects on first use. `options` go to redis-py."""
        import redis

        return redis.Redis.from_url(self.url, **self._options() | options)

    def connect_async(self, **options: Any) -> "redis.asyncio.Redis":
        import redis.asyncio

        return redis.asyncio.Redis.from_url(self.url, **self._options() | options)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn redis-py's errors into a ServerError that says what to check."""
        import redis

        try:
            yield
        except redis.AuthenticationError as error:
            raise ServerError(f"Redis at {self.url} refused the sign-in: check --redis-password ({error})") from None
        except (redis.ConnectionError, redis.TimeoutError, redis.InvalidResponse) as error:
            raise ServerError(
                f"cannot reach Redis at {self.url}: check the address, and whether it uses TLS ({error})"
            ) from None
        except redis.RedisError as error:
            raise ServerError(f"Redis at {self.url} refused a request: {error}") from None

    def _options(self) -> dict[str, Any]:
        options = {
            "password": reveal(self.password),
            "socket_connect_timeout": CONNECT_SECONDS,
            "socket_timeout": REPLY_SECONDS,
        }
        if not self.url.startswith("rediss:"):
            return options
        files = {"ssl_ca_certs": self.ca, "ssl_certfile": self.cert, "ssl_keyfile": self.key}
        return options | {"ssl_check_hostname": True} | {name: str(path) for name, path in files.items() if path}
