"""Every private name of aiokafka and Faust that Qingliu relies on. A test fails if an upgrade moves one."""

import asyncio
from typing import Any

from aiokafka import AIOKafkaProducer

from .outbox import RecordBatch


class Sendable:
    """One of our batches, in the shape of the `BatchBuilder` that `send_batch` takes."""

    def __init__(self, batch: RecordBatch) -> None:
        self._batch, self._encoded = batch, b""

    def _set_producer_state(self, producer: int, epoch: int, sequence: int) -> None:
        self._encoded = self._batch.encode(producer, epoch, sequence)

    def _build(self) -> bytes:
        return self._encoded

    def record_count(self) -> int:
        return self._batch.count

    def close(self) -> None:
        """It takes no more messages as it is."""

    def closed(self) -> bool:
        return True


async def abandon(producer: AIOKafkaProducer) -> None:
    """Close at once. `stop` would wait for unsent batches for as long as the broker is away."""
    producer._closed = True
    sender = producer._sender.sender_task
    while sender and not sender.done():  # it meets the first cancellation by awaiting its requests
        sender.cancel()
        await asyncio.wait([sender], timeout=0.01)
    if (waiter := producer._txn_manager.wait_for_transaction_end()) and waiter.done():
        waiter.exception()  # already reported, by the commit that failed
    await producer.client.close()


def stand_in_for_acks(consumer: Any) -> None:
    """Faust's streams look up the consumer's unacknowledged messages, though a batch never is one."""
    consumer.unacked = consumer._unacked_messages = set()
