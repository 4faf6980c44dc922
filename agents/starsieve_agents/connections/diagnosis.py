"""Why a first connection to Kafka failed. kafka-python raises a bare timeout, and only logs the cause."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

from kafka import errors

from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.kafka import KafkaSettings

# What a logged cause may hold, and what to do about it. The first that fits is taken.
ADVICE = (
    ("UnsupportedSaslMechanism", "the broker does not offer this SASL mechanism: check --kafka-mechanism"),
    (
        "SaslAuthenticationFailed",
        "the sign-in was refused: check --kafka-username, --kafka-password and --kafka-mechanism",
    ),
    ("IllegalSaslState", "this listener does not use SASL: leave out --kafka-username"),
    ("ALERT", "the broker refused the TLS connection: check --kafka-cert and --kafka-key"),
    ("Handshake failed", "the TLS handshake failed: check that this listener uses TLS"),
    ("DNS", "the host name was not found"),
    ("ECONNREFUSED", "nothing listens there: check the address, or start a local Kafka with `make stack`"),
)
UNVERIFIED = re.compile(r"certificate verify failed: ([^(\n]+)")
TOKEN_REFUSED = "the token was refused: check its issuer, audience, --kafka-scope and --kafka-extension"
# Some brokers hang up on a wrong password without a word.
HUNG_UP = "it hung up at the sign-in: check --kafka-username, --kafka-password, --kafka-mechanism and --kafka-tls"
HUNG_UP_ON_TOKEN = f"it hung up at the sign-in: either --kafka-tls is wrong for this listener, or {TOKEN_REFUSED}"
OTHERWISE = "it does not answer: check the address, and whether this listener needs TLS, a certificate or SASL"


class Causes(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.text = ""

    def emit(self, record: logging.LogRecord) -> None:
        self.text += record.getMessage() + "\n"


@contextmanager
def diagnosed(kafka: KafkaSettings) -> Iterator[None]:
    """Within the block kafka-python's log is held back, and a failure becomes one line."""
    logger, causes = logging.getLogger("kafka"), Causes()
    logger.addHandler(causes)
    logger.propagate = False
    try:
        yield
    except errors.KafkaError as error:
        advice = _advice(kafka, causes.text + repr(error))
        raise ServerError(f"cannot connect to Kafka at {kafka.servers}: {advice}") from None
    finally:
        logger.propagate = True
        logger.removeHandler(causes)


def _advice(kafka: KafkaSettings, said: str) -> str:
    if unverified := UNVERIFIED.search(said):
        if "mismatch" in (reason := unverified[1].strip()):
            return "the broker's certificate is for another host name"
        mend = (
            f"{kafka.ca} must hold the authority that signed it" if kafka.ca else "give its authority with --kafka-ca"
        )
        return f"the broker's certificate is not trusted ({reason})" + ("" if "expired" in reason else f": {mend}")
    if kafka.oauth and "SaslAuthenticationFailed" in said:
        return TOKEN_REFUSED
    hung_up = HUNG_UP_ON_TOKEN if kafka.oauth else HUNG_UP if kafka.username else OTHERWISE
    otherwise = hung_up if "socket disconnected" in said else OTHERWISE
    return next((advice for sign, advice in ADVICE if sign in said), otherwise)
