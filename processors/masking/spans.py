"""What the finders give, and how it is taken out of a text."""

from ...schemas.letters import PLACEHOLDERS, Kind

Span = tuple[int, int, Kind]
"""Where an identifier starts and ends."""


def replace_spans(text: str, spans: list[Span], counts: dict[Kind, int]) -> str:
    """Put a placeholder for each span, and add it to `counts`. The spans are in order."""
    parts: list[str] = []
    done = 0
    for start, end, kind in spans:
        parts += text[done:start], PLACEHOLDERS[kind]
        counts[kind] = counts.get(kind, 0) + 1
        done = end
    return "".join(parts) + text[done:]
