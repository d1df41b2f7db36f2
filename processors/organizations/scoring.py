"""Precision and recall against labelled notices, on the distinct names of each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct

from ...schemas.notices import Organization, Role

SCORED_ROLES: tuple[Role, ...] = ("buyer", "agency", "winner")


class Labelled(Struct):
    """A notice with the right answers. What it leaves out is not scored."""

    html: str
    id: str | int | None = None
    title: str | None = None
    names: list[str] | None = None
    ignore: list[str] = []
    roles: dict[str, list[str]] = {}


class Miss(NamedTuple):
    notice: str
    measure: str
    problem: str
    name: str


@dataclass
class Tally:
    right: int = 0
    wrong: int = 0
    missed: int = 0

    @property
    def precision(self) -> float | None:
        return _share(self.right, self.wrong)

    @property
    def recall(self) -> float | None:
        return _share(self.right, self.missed)

    @property
    def f1(self) -> float | None:
        return _share(2 * self.right, self.wrong + self.missed)


@dataclass
class Score:
    tallies: dict[str, Tally] = field(
        default_factory=lambda: {key: Tally() for key in ("names", "roles", *SCORED_ROLES)}
    )
    misses: list[Miss] = field(default_factory=list)
    notices: int = 0

    def add(self, labelled: Labelled, found: Sequence[Organization]) -> None:
        self.notices += 1
        if labelled.names is not None:
            self._compare(labelled, ["names"], labelled.names, {each.name for each in found})
        for role in SCORED_ROLES:
            if role in labelled.roles:
                named = {each.name for each in found if role in each.roles}
                self._compare(labelled, [role, "roles"], labelled.roles[role], named)

    def _compare(self, labelled: Labelled, measures: list[str], answers: list[str], found: set[str]) -> None:
        wanted = _without_spaces(answers)
        wrong, missed = found - wanted - _without_spaces(labelled.ignore), wanted - found
        for measure in measures:
            tally = self.tallies[measure]
            tally.right += len(found & wanted)
            tally.wrong += len(wrong)
            tally.missed += len(missed)
        for problem, names in (("wrong", wrong), ("missed", missed)):
            self.misses += (Miss(str(labelled.id), measures[0], problem, name) for name in sorted(names))


def _without_spaces(names: Collection[str]) -> set[str]:
    return {"".join(name.split()) for name in names}


def _share(right: int, others: int) -> float | None:
    return right / (right + others) if right + others else None
