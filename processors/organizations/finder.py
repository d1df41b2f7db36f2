"""From the text of notices to their organisations."""

from collections.abc import Iterable, Iterator, Sequence

from ...dicts.organizations import national_bodies
from ...schemas.notices import Organization
from ..ner import Tagged, Tagger
from .boundaries import names_in, names_without_suffix
from .gazetteer import Gazetteer, outermost
from .generic import is_generic, is_website
from .patterns import Span
from .phrases import MIN_NAME, Draft
from .places import is_placed, only_places
from .reading import Reading
from .roles import ROLES, assign_roles
from .types import type_of


class Finder:
    """Nothing is carried from one notice to the next, so the rest of a batch cannot change a result."""

    def __init__(self, tagger: Tagger, names: Iterable[str] = (), suffix_rules: bool = True) -> None:
        self._tagger = tagger
        self._listed = Gazetteer(name for name in (*national_bodies(), *names) if len(name) >= MIN_NAME)
        self._names = self._by_suffix if suffix_rules else self._by_model

    def find(self, texts: Sequence[str]) -> list[list[Organization]]:
        """The organisations in each text, as `read_page` gives it. The model is called once."""
        drafts = list(map(Draft, texts))
        return [
            _organizations(draft, self._with_known(draft, spans))
            for draft, spans in zip(drafts, self._names(drafts), strict=True)
        ]

    def _by_suffix(self, drafts: list[Draft]) -> Iterator[list[Span]]:
        notices = [(draft, draft.phrases()) for draft in drafts]
        tags = self._tag((draft, map(draft.window, phrases)) for draft, phrases in notices)
        for draft, phrases in notices:
            spans = [span for phrase in phrases for span in names_in(Reading(draft, phrase, next(tags)))]
            yield [*spans, *names_without_suffix(draft, spans)]

    def _by_model(self, drafts: list[Draft]) -> Iterator[list[Span]]:
        notices = [(draft, draft.sentences()) for draft in drafts]
        tags = self._tag(notices)
        for draft, sentences in notices:
            spans = [
                (offset + start, offset + end)
                for offset, _ in sentences
                for start, end, label in next(tags).words
                if label == "ORG" and end - start >= MIN_NAME
            ]
            yield [span for span in spans if not is_generic(draft.text[slice(*span)])]

    def _tag(self, notices: Iterable[tuple[Draft, Iterable[Span]]]) -> Iterator[Tagged]:
        return iter(
            self._tagger.tag([draft.text[start:end] for draft, spans in notices for start, end in spans])
        )

    def _with_known(self, draft: Draft, spans: list[Span]) -> list[Span]:
        """Add listed names and the notice's own labelled ones, which also correct a start too far left."""
        text = draft.text
        values = {label.end for label in draft.labels if label.firm and label.kind != "address"}
        own = Gazetteer({text[start:end] for start, end in spans if start in values})
        occurrences = [*own.find(text), *self._listed.find(text)]
        known = outermost(span for span in occurrences if not text.startswith("部门", span[1] - 1))
        known_start = {end: start for start, end in known}

        def ran_too_far(start: int, end: int) -> bool:
            inner = known_start.get(end, start)
            if inner <= start or start in values or only_places(text, start, inner):
                return False
            return is_placed(text, inner) or not is_placed(text, start)

        found = outermost([*known, *(span for span in spans if not ran_too_far(*span))])
        return [span for span in found if span[1] in draft.gaps or not is_website(text, span[1])]


def _organizations(draft: Draft, spans: list[Span]) -> list[Organization]:
    mentions: dict[str, list[str | None]] = {}
    for (start, end), role in zip(spans, assign_roles(draft, spans), strict=True):
        mentions.setdefault(draft.text[start:end], []).append(role)
    organizations = []
    for name, parts in mentions.items():
        roles = [role for role in ROLES if role in parts and not (role == "bidder" and "winner" in parts)]
        organizations.append(Organization(name, type_of(name), roles, len(parts)))
    return organizations
