"""The interface that a feed implements. Workers, replay, redrive, `clean` and `transform` all use it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from ..dicts.columns import column_names, fold
from ..schemas.reasons import Advice
from ..schemas.records import Record
from ..schemas.settings import FeedSettings, Settings
from .batches import Errors, attempt

S = TypeVar("S", bound=FeedSettings)

Row = Sequence[Any]
"""The layout's fields in order, then `ref` (or None) and `extra` (or UNSET).

A field is a string as it was sent, untrimmed, and empty if absent or null. A value in `extra` is a
string, or any other JSON as `msgspec.Raw`.
"""
Table = list[list[Any]]
"""Many rows, column by column."""
Verdicts = tuple[list[bytes], Iterable[Any], Errors]
"""Each row's key and record, and the errors."""


@dataclass(frozen=True)
class Layout:
    """The fields that a feed takes in, and how a line without a header holds them."""

    fields: tuple[str, ...]
    separator: str
    """Empty if the whole line is the first field."""
    required: Mapping[str, str]
    """The fields that every record must name, each with the reason to reject one that does not."""
    names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Other names of each field."""
    numeric: tuple[str, ...] = ()
    """Fields that may reach the feed as an `int` or `float`, when JSON holds one."""
    dropped: tuple[str, ...] = ()
    """Fields that the feed never reads, which may reach it empty."""
    optional_last: bool = False
    """Whether a line may leave off its last field."""
    greedy: str | None = None
    """The field that takes the surplus when a line holds too many separators."""
    multiline: bool = False
    """Whether, in a file, a record runs on until the next line that has the separators to start one."""
    pages: bool = False
    """Whether a file that is neither a table nor JSON is one record, such as a saved web page."""

    def field_named(self, name: str) -> str | None:
        """The field, or `ref`, that a column or JSON key stands for."""
        return self._folded.get(fold(name))

    @cached_property
    def _folded(self) -> dict[str, str]:
        names = {**column_names("common"), **self.names}
        return {fold(name): own for own in ("ref", *self.fields) for name in (own, *names.get(own, ()))}


class Feed(ABC, Generic[S]):
    """One feed's rules. Methods block, keep nothing between records, and never touch Kafka."""

    name: ClassVar[str]
    layout: ClassVar[Layout]
    record_type: ClassVar[type[Record]]
    settings_type: ClassVar[type[FeedSettings]] = FeedSettings
    reasons: ClassVar[Mapping[str, Advice]] = {}
    """The reasons that this feed adds to the common ones."""
    rows_from: ClassVar[str | None] = None
    """The list field, if any, that has a row for each of its items in CSV, Parquet and SQL."""
    private: ClassVar[bool] = False
    """Whether the feed hides personal data, so that rejects have no `raw` and `id` is no hash of the key.

    Such a feed sets a record's `id` to a digest of what it shows, and the pipeline mixes the origin in.
    """

    def __init__(self, settings: S, shared: Settings) -> None:
        """Cheap: every command makes its feeds, so dictionaries and models load on first use."""
        self.settings = settings
        self.shared = shared

    @abstractmethod
    def validate(self, row: Row, arrival: int) -> tuple[bytes, Record]:
        """Normalise, check and enrich a row that arrived at this Unix millisecond.

        Returns its dedup key and its record. Raises `Rejected` if it breaks a rule, and a
        `QingliuError` if the machine is at fault; any other exception is a `processing_error`.
        """

    def validate_table(self, table: Table, arrivals: Sequence[int]) -> Verdicts:
        """What `validate` gives or raises for each row. A feed may override this with a faster way.

        At the place of an error, the key and the record mean nothing.
        """
        blank: tuple[bytes, Any] = b"", None
        results, errors = attempt(self.validate, list(zip(*table, strict=True)), arrivals, blank=blank)
        return [key for key, _ in results], [record for _, record in results], errors

    def redact(self, text: str) -> str:
        """`text` without whatever a private feed hides. Rejects pass their file name through it."""
        return text


class ModelFeed(Feed[S]):
    """A feed with slow work, which runs after deduplication in a stage of its own, `ner`.

    `validate` returns an interim record, and `enrich` turns its JSON into the clean one.
    """

    @abstractmethod
    def load(self) -> None:
        """Make the model ready, fetching it if need be. Raises `ModelError`."""

    @abstractmethod
    def enrich(self, pending: Sequence[bytes]) -> Sequence[Record]:
        """The clean record of each interim one, with the same `id`. Called by one thread at a time."""

    @abstractmethod
    def probe(self) -> None:
        """Run the model, and no cache, on a harmless text. If this raises, no record is to blame."""


def validate_table(feed: Feed[Any], table: Table, arrivals: Sequence[int]) -> Verdicts:
    try:
        return feed.validate_table(table, arrivals)
    except Exception:  # a feed's faster way failed as a whole; row by row, only the record at fault does
        return Feed.validate_table(feed, table, arrivals)
