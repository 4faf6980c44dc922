"""Where Kafka is and how to sign in, for aiokafka (under Faust too) and kafka-python."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from starsieve.errors import InvalidInput
from starsieve_agents.connections.secret import Secret, reveal

if TYPE_CHECKING:
    from ssl import SSLContext

DEFAULT_PORT = 9092
MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")


@dataclass(frozen=True)
class KafkaSettings:
    """A `ca` or a `cert` implies TLS, and a `username` implies SASL."""

    servers: str  # HOST:PORT, several with commas
    tls: bool = False
    ca: Path | None = None
    cert: Path | None = None
    key: Path | None = None
    key_password: Secret | None = None
    mechanism: str = "PLAIN"
    username: str | None = None
    password: Secret | None = None

    def __post_init__(self) -> None:
        if "@" in self.servers:
            raise InvalidInput("--kafka takes HOST:PORT alone; sign in with --kafka-username and --kafka-password")
        for server in self.addresses:
            host, _, port = server.rpartition(":")
            if not host or "/" in host or not port.isdecimal() or not 0 < int(port) < 65536:
                raise InvalidInput(f"--kafka takes HOST:PORT, several with commas, not {self.servers!r}")
        if (self.username is None) != (self.password is None):
            raise InvalidInput("--kafka-username and --kafka-password go together")
        if self.key and not self.cert:
            raise InvalidInput("--kafka-key needs --kafka-cert")

    @property
    def addresses(self) -> list[str]:
        servers = (server.strip() for server in self.servers.split(","))
        return [server if ":" in server else f"{server}:{DEFAULT_PORT}" for server in servers]

    @property
    def encrypted(self) -> bool:
        return bool(self.tls or self.ca or self.cert)

    @property
    def protocol(self) -> str:
        return ("SASL_" if self.username else "") + ("SSL" if self.encrypted else "PLAINTEXT")

    def client_options(self) -> dict[str, Any]:
        """Keyword arguments for any client of aiokafka or kafka-python."""
        options: dict[str, Any] = {
            "bootstrap_servers": self.addresses,
            "security_protocol": self.protocol,
            "ssl_context": self.ssl_context(),
        }
        if self.username:
            options["sasl_mechanism"] = self.mechanism
            options["sasl_plain_username"] = self.username
            options["sasl_plain_password"] = reveal(self.password)
        return options

    def ssl_context(self) -> "SSLContext | None":
        """Always verifies the broker's certificate and host name."""
        if not self.encrypted:
            return None
        import ssl

        try:
            context = ssl.create_default_context(cafile=self.ca)
        except OSError as error:
            raise InvalidInput(f"--kafka-ca {self.ca} is not a PEM certificate: {error}") from None
        if self.cert:
            try:
                # With no password at all, OpenSSL would prompt for one.
                context.load_cert_chain(self.cert, self.key, reveal(self.key_password) or "")
            except OSError as error:
                raise InvalidInput(
                    f"--kafka-cert {self.cert} does not load: check --kafka-key and --kafka-key-password ({error})"
                ) from None
        return context
