"""A copy of the registry in the journal, so that a replay brings back what Redis has lost, as it does for profiles.

More people can read or write Kafka than Redis, so the copy is encrypted and signed with the workers' token.
"""

import asyncio
import hashlib
import logging
import time
from base64 import urlsafe_b64encode
from contextlib import suppress

from cryptography.fernet import Fernet, InvalidToken

from starsieve_agents.connections.secret import Secret
from starsieve_agents.pipeline.deciding.owner import ShardOwner
from starsieve_agents.pipeline.journal import Registered, pack, packed_entries, unpack
from starsieve_agents.pipeline.ports import Unavailable
from starsieve_agents.pipeline.registry.base import Place, Registry, Versioned
from starsieve_agents.worker.topics.clients import PASSING

COPY_SECONDS = 1

log = logging.getLogger(__name__)


def cipher_of(token: Secret, prefix: str) -> Fernet:
    key = hashlib.scrypt(token.reveal().encode(), salt=prefix.encode(), n=2**14, r=8, p=1, dklen=32)
    return Fernet(urlsafe_b64encode(key))


class RegistryCopy:
    def __init__(self, registry: Registry, owner: ShardOwner, token: Secret, prefix: str) -> None:
        self._registry, self._owner = registry, owner
        self._cipher = cipher_of(token, prefix)
        self._journalled: dict[Place, Versioned] = {}  # the latest of each that this process has read there
        self._unchecked: set[Place] = set()  # of those, what the registry may lack
        self._copied_changes = 0
        owner.on_registered = self._read

    async def keep(self) -> None:
        """For ever. It waits out a replay, in which a key that was later revoked would work again."""
        while True:
            await asyncio.sleep(COPY_SECONDS)
            if self._owner.leads() and self._owner.ready:
                with suppress(Unavailable, *PASSING):
                    await self._restore()
                    await self._copy()

    def _read(self, sealed: bytes) -> None:
        try:
            entries = unpack(self._cipher.decrypt(sealed), list[tuple[Place, Versioned]])
        except InvalidToken:
            log.warning("The journal has a copy of sources, destinations or keys under another token; it is ignored")
            return
        for place, entry in entries:
            if entry > self._journalled.get(place, ()):
                self._journalled[place] = entry
                self._unchecked.add(place)

    async def _restore(self) -> None:
        if entries := {place: self._journalled[place] for place in self._unchecked}:
            await self._registry.restore(entries)
            self._unchecked -= {place for place, entry in entries.items() if entry == self._journalled[place]}

    async def _copy(self) -> None:
        if (changes := self._registry.changes) == self._copied_changes:
            return
        held = self._registry.entries().items()
        if new := [(place, entry) for place, entry in held if entry > self._journalled.get(place, ())]:
            copy = Registered(self._cipher.encrypt(pack(new, compress=True)))
            await self._owner.journal.append(list(packed_entries(time.time(), [copy])))
        self._copied_changes = changes
