"""The tokens of links that judge a story. Each is signed with its destination's key, and lapses with that key."""

import hmac
from base64 import urlsafe_b64decode, urlsafe_b64encode

import msgspec
from msgspec import Struct

from starsieve.messages import DocumentId

SIGNATURE_BYTES = 12


class Link(Struct, array_like=True):
    destination: str
    profile_id: str
    doc_id: DocumentId
    made: float  # epoch seconds

    def token(self, key: bytes) -> str:
        packed = msgspec.msgpack.encode(self)
        signature = hmac.digest(key, packed, "sha256")[:SIGNATURE_BYTES]
        return urlsafe_b64encode(signature + packed).decode().rstrip("=")

    @classmethod
    def claimed(cls, token: str) -> "Link | None":
        """What a token says, which counts only once `signed` holds."""
        try:
            return msgspec.msgpack.decode(urlsafe_b64decode(f"{token}==")[SIGNATURE_BYTES:], type=cls)
        except (ValueError, RecursionError):
            return None

    def signed(self, token: str, key: bytes) -> bool:
        return hmac.compare_digest(token.encode(), self.token(key).encode())
