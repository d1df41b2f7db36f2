"""Kafka as Qingliu uses it: read committed batches, write whole transactions, manage topics."""

from .cluster import Cluster, TopicSpec
from .fetched import Fetched
from .log import EARLIEST, LATEST, Log, recreated
from .messages import Message, MessageColumns
from .outbox import Outbox
from .writer import Position, Writer

__all__ = [
    "EARLIEST",
    "LATEST",
    "Cluster",
    "Fetched",
    "Log",
    "Message",
    "MessageColumns",
    "Outbox",
    "Position",
    "TopicSpec",
    "Writer",
    "recreated",
]
