"""Every use of aiokafka's private parts, each with its reason. The version is pinned."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition, errors
from aiokafka.protocol.commit import OffsetFetchRequest
from aiokafka.structs import OffsetAndMetadata

Fetched = dict[TopicPartition, tuple[list[ConsumerRecord], int]]


async def committed_offsets(
    consumer: AIOKafkaConsumer, partitions: Iterable[TopicPartition]
) -> dict[TopicPartition, OffsetAndMetadata]:
    """The group's offsets with their metadata.

    aiokafka ignores the reply's own error code, so it reads "nothing committed" from a broker that is still starting.
    """
    numbers = defaultdict(list)
    for topic, number in partitions:
        numbers[topic].append(number)
    coordinator = consumer._coordinator
    while True:
        await coordinator.ensure_coordinator_known()
        try:
            reply = await coordinator._send_req(OffsetFetchRequest(coordinator.group_id, list(numbers.items())))
            rows = [(topic, *row) for topic, topic_rows in reply.topics for row in topic_rows]
            if code := reply.error_code or next((row[-1] for row in rows if row[-1]), 0):
                raise errors.for_code(code)(coordinator.group_id)
        except errors.KafkaError as error:
            if not error.retriable:
                raise
            coordinator.coordinator_dead()
            await asyncio.sleep(0.1)
        else:
            return {
                TopicPartition(topic, number): OffsetAndMetadata(offset, metadata)
                for topic, number, offset, metadata, _ in rows
                if offset >= 0
            }


async def fetch_from(consumer: AIOKafkaConsumer, offsets: Mapping[TopicPartition, int], seconds: float) -> Fetched:
    """The records from exactly these offsets on, and the offset that each partition has then reached.

    That offset also passes over aborted records and commit markers. `position()` would give it, but may block, and
    nothing public tells whether a rebalance has moved the consumer during the fetch.
    """
    subscription = consumer._subscription.subscription
    assignment = subscription and subscription.assignment
    states = {tp: assignment.state_value(tp) for tp in offsets if assignment and tp in assignment.tps}
    if not states or not assignment.active:
        await asyncio.sleep(0.05)
        return {}
    for tp, state in states.items():
        if not state.has_valid_position or state.position != offsets[tp]:
            consumer.seek(tp, offsets[tp])
    records = await consumer.getmany(*states, timeout_ms=int(seconds * 1000))
    if not assignment.active:
        return {}
    return {tp: (records.get(tp, []), state.position) for tp, state in states.items() if state.has_valid_position}


def include_partitions(producer: AIOKafkaProducer, partitions: Iterable[TopicPartition]) -> None:
    """Have the open transaction end with a marker in these too. aiokafka adds a partition only with a record."""
    for partition in partitions:
        producer._txn_manager.maybe_add_partition_to_txn(partition)


async def include_group(producer: AIOKafkaProducer, group: str) -> None:
    """The same for a group's offsets. Returns only once the transaction before is complete."""
    while not await producer._sender._do_add_offsets_to_txn(group):
        pass  # it has backed off


async def abandon(producer: AIOKafkaProducer) -> None:
    """Close a producer without flushing it. `stop()` retries for ever while the broker is away."""
    producer._message_accumulator.fail_all(errors.ProducerClosed())  # or other senders would wait for ever
    while (sender := producer._sender.sender_task) and not sender.done():
        sender.cancel()  # the first cancellation only makes it wait for its requests
        await asyncio.wait([sender], timeout=0.05)
    producer._closed = True
    with suppress(errors.KafkaError):
        await producer.client.close()
