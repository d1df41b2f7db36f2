"""Clean and rejected records, written to files and SQL tables."""

from collections.abc import Callable, Sequence

Write = Callable[[Sequence[bytes]], None]
"""What a sink gives while it is open. It takes records as JSON; given none, it writes those that wait."""
