"""Where Kafka is and how to sign in, for aiokafka (under Faust too) and kafka-python."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from starsieve.errors import InvalidInput
from starsieve_agents.connections.addresses import host_ports
from starsieve_agents.connections.secret import Secret, reveal

if TYPE_CHECKING:
    from ssl import SSLContext

DEFAULT_PORT = 9092
MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER")


@dataclass(frozen=True)
class KafkaSettings:
    """A `ca` or a `cert` implies TLS, a `username` SASL, and a `token_url` or a `token_file` OAUTHBEARER."""

    servers: str  # HOST:PORT, several with commas
    tls: bool = False
    ca: Path | None = None
    cert: Path | None = None
    key: Path | None = None
    key_password: Secret | None = None
    mechanism: str = "PLAIN"
    username: str | None = None
    password: Secret | None = None
    token_url: str | None = None  # then `username` and `password` are the OAuth client's id and secret
    token_ca: Path | None = None
    scope: str | None = None
    token_file: Path | None = None
    extensions: tuple[str, ...] = ()  # NAME=VALUE, sent with a token

    def __post_init__(self) -> None:
        _ = self.addresses
        if (self.username is None) != (self.password is None):
            raise InvalidInput("--kafka-username and --kafka-password go together")
        if self.key and not self.cert:
            raise InvalidInput("--kafka-key needs --kafka-cert")
        if self.mechanism == "OAUTHBEARER" and not self.oauth:
            raise InvalidInput("OAUTHBEARER needs --kafka-token-url or --kafka-token-file")
        if self.token_url and (self.token_file or not self.username):
            raise InvalidInput(
                "--kafka-token-url goes with the client's id as --kafka-username, and without --kafka-token-file"
            )
        if not all("=" in each for each in self.extensions):
            raise InvalidInput("--kafka-extension takes NAME=VALUE")

    @property
    def addresses(self) -> list[str]:
        servers = host_ports(self.servers, DEFAULT_PORT, "--kafka")
        return [f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host, port in servers]

    @property
    def oauth(self) -> bool:
        return bool(self.token_url or self.token_file)

    @property
    def encrypted(self) -> bool:
        return bool(self.tls or self.ca or self.cert)

    @property
    def protocol(self) -> str:
        return ("SASL_" if self.username or self.oauth else "") + ("SSL" if self.encrypted else "PLAINTEXT")

    def client_options(self, asynchronous: bool = False) -> dict[str, Any]:
        """Keyword arguments for any client of kafka-python or, if `asynchronous`, of aiokafka."""
        options: dict[str, Any] = {
            "bootstrap_servers": self.addresses,
            "security_protocol": self.protocol,
            "ssl_context": self.ssl_context(),
        }
        if self.oauth:
            from starsieve_agents.connections.oauth import AsyncProvider, BlockingProvider

            options["sasl_mechanism"] = "OAUTHBEARER"
            options["sasl_oauth_token_provider"] = AsyncProvider(self) if asynchronous else BlockingProvider(self)
        elif self.username:
            options["sasl_mechanism"] = self.mechanism
            options["sasl_plain_username"] = self.username
            options["sasl_plain_password"] = reveal(self.password)
        return options

    def ssl_context(self) -> "SSLContext | None":
        """Always verifies the broker's certificate and host name."""
        if not self.encrypted:
            return None
        from starsieve_agents.connections.tls import trusting

        context = trusting(self.ca, "--kafka-ca")
        if self.cert:
            try:
                # With no password at all, OpenSSL would prompt for one.
                context.load_cert_chain(self.cert, self.key, reveal(self.key_password) or "")
            except OSError as error:
                raise InvalidInput(
                    f"--kafka-cert {self.cert} does not load: check --kafka-key and --kafka-key-password ({error})"
                ) from None
        return context
