"""Edits of profiles that come over HTTP. They go through the profiles topic, which so lists every definition."""

import logging
from collections.abc import Sequence

import msgspec
from aiokafka.errors import TopicAuthorizationFailedError

from starsieve_agents.pipeline.journal import Event, ProfileImported, ProfilePut, profile_of
from starsieve_agents.worker.topics.clients import KafkaRecord
from starsieve_agents.worker.topics.sender import Sender

log = logging.getLogger(__name__)


async def write_edits(sender: Sender, edits: Sequence[Event], journalled: tuple[str, bytes]) -> bool:
    """Returns whether the agent of the topic will journal them. If not, the caller must.

    No record can carry an import, or a profile past the topic's limit. Then the records are only notes, with the header
    `journalled`, and that of a profile past the limit is null, so that the topic keeps no outdated version.
    """
    limit = await sender.limit()
    values = [
        msgspec.json.encode(one.profile) if isinstance(one, ProfilePut | ProfileImported) else None for one in edits
    ]
    fitting = [value if len(value or b"") <= limit else None for value in values]
    carried = fitting == values and not any(isinstance(edit, ProfileImported) for edit in edits)
    records: list[KafkaRecord] = [
        (str(profile_of(edit)).encode(), value, [] if carried else [journalled])
        for edit, value in zip(edits, fitting, strict=True)
    ]
    try:
        await sender.send(records)
    except TopicAuthorizationFailedError:
        log.warning("The profiles topic misses an edit made over HTTP: grant the ACLs that `starsieve topics` prints")
        return False
    return carried
