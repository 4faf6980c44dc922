"""Where Redis is and how to sign in."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, unquote, urlsplit

from starsieve.errors import InvalidInput
from starsieve_agents.connections.addresses import host_ports
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.secret import Secret, reveal

if TYPE_CHECKING:
    import redis
    import redis.asyncio

CONNECT_SECONDS = 3
REPLY_SECONDS = 30
SENTINEL_PORT = 26379
# As many as Redis takes by default. A question holds one while it waits, so a queue for them could starve the answers.
MOST_CONNECTIONS = 10_000
URL_FORM = "--redis takes redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS; %-encode the password"


@dataclass(frozen=True)
class RedisSettings:
    """A password in the URL moves to `password`, so `url` is safe to show. A `ca` or a `cert` implies TLS.

    With `sentinels`, the URL's host is the name under which they know the primary.
    """

    url: str
    password: Secret | None = None
    ca: Path | None = None
    cert: Path | None = None
    key: Path | None = None
    sentinels: str | None = None  # HOST:PORT, several with commas
    sentinel_password: Secret | None = None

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
        if self._sentinel_addresses() and parts.port:
            raise InvalidInput("with --redis-sentinels, --redis names the primary as they do: redis://NAME[/DB]")

    def connect(self, **options: Any) -> "redis.Redis":
        """Connects on first use, and follows a failover. `options` go to redis-py."""
        import redis
        from redis.retry import Retry

        client: redis.Redis = self._client(redis, Retry, options)
        return client

    def connect_async(self, **options: Any) -> "redis.asyncio.Redis":
        import redis.asyncio
        from redis.asyncio.retry import Retry

        client: redis.asyncio.Redis = self._client(redis.asyncio, Retry, options)
        return client

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn redis-py's errors into a ServerError that says what to check."""
        import redis
        from redis.sentinel import MasterNotFoundError

        try:
            yield
        except redis.AuthenticationError as error:
            raise ServerError(f"Redis at {self.url} refused the sign-in: check --redis-password ({error})") from None
        except MasterNotFoundError:  # its text may hold the sentinels' settings
            raise ServerError(
                f"no sentinel at {self.sentinels} names a primary for {self.url}: "
                "check that name, their addresses and --redis-sentinel-password"
            ) from None
        except (redis.ConnectionError, redis.TimeoutError, redis.InvalidResponse) as error:
            raise ServerError(
                f"cannot reach Redis at {self.url}: check the address, and whether it uses TLS ({error})"
            ) from None
        except redis.RedisError as error:
            raise ServerError(f"Redis at {self.url} refused a request: {error}") from None

    def _client(self, library: Any, retry: Any, options: dict[str, Any]) -> Any:
        """`library` is the blocking or the asyncio half of redis-py, and `retry` its class for retries."""
        from redis import ReadOnlyError
        from redis.backoff import NoBackoff

        transport = {"socket_connect_timeout": CONNECT_SECONDS, "socket_timeout": REPLY_SECONDS} | self._tls()
        options = transport | {"password": reveal(self.password), "max_connections": MOST_CONNECTIONS} | options
        if not self.sentinels:
            # A primary that has been demoted refuses the write. A new connection finds where the name leads now.
            return library.Redis.from_url(self.url, retry=retry(NoBackoff(), 1, (ReadOnlyError,)), **options)
        encrypted = {"ssl": self.url.startswith("rediss:")}
        asking = transport | encrypted | {"password": reveal(self.sentinel_password), "socket_timeout": CONNECT_SECONDS}
        in_url = library.connection.parse_url(self.url)
        name = unquote(urlsplit(self.url).netloc.rpartition("@")[2])  # unlike a host's, its case counts
        options |= {key: value for key, value in in_url.items() if key not in ("host", "connection_class")}
        sentinels = library.Sentinel(self._sentinel_addresses(), sentinel_kwargs=asking)
        return sentinels.master_for(name, **options, **encrypted)

    def _sentinel_addresses(self) -> list[tuple[str, int]]:
        return host_ports(self.sentinels, SENTINEL_PORT, "--redis-sentinels") if self.sentinels else []

    def _tls(self) -> dict[str, Any]:
        if not self.url.startswith("rediss:"):
            return {}
        from starsieve_agents.connections.tls import PEDANTRY

        files = {"ssl_ca_certs": self.ca, "ssl_certfile": self.cert, "ssl_keyfile": self.key}
        checks = {"ssl_check_hostname": True, "ssl_exclude_verify_flags": [PEDANTRY]}
        return checks | {name: str(path) for name, path in files.items() if path}
