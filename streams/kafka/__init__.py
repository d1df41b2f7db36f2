"""Kafka as Qingliu uses it: read committed batches, write whole transactions, manage topics."""

from .cluster import Cluster, TopicSpec
from .fetched import Fetched
from .log import EARLIEST, LATEST, Log, recreated
from .messages import Columns, Message
from .outbox import Outbox
from .writer import Position, Writer

__all__ = [
    "EARLIEST",
    "LATEST",
    "Cluster",
    "Columns",
    "Fetched",
    "Log",
    "Message",
    "Outbox",
    "Position",
    "TopicSpec",
    "Writer",
    "recreated",
]
