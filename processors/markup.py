"""Taking tags, entities and invisible characters out of short texts, in linear time."""

import re
from html import unescape

INVISIBLE = (
    "\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\u20e3\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb"
)
"""The inside of a character class."""

_BLOCKS = (
    "address|article|aside|blockquote|body|br|caption|center|dd|div|dl|dt|figure|footer|form|h[1-6]|head|header"
    "|hr|html|img|li|nav|ol|option|pre|section|table|tbody|td|tfoot|th|thead|title|tr|ul"
)
_INLINES = "audio|button|em|font|iframe|input|label|select|span|strong|textarea|video"
# Only a value may hold Chinese, so `a<b 且 c>d` is text. Nothing holds `<`, so attempts never overlap.
_ATTRIBUTES = r"""(?:[\s/](?:=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>\[]*+)|[\s!-;?-~])*+)?>"""
# After one letter or an unknown name, bare words are no attributes: `A<B and C>D` is text.
_LIKE_A_TAG = (
    r"""(?=[\s/]*+(?:>|[a-z][\w:-]*+\s*+=(?!=)|data-|v-|(?:class|style|href|hidden)\b)"""
    r"""|[^<>]*?=["'])"""
)
# Where one inline element ends and the next begins, a whole mobile number does not run on into other digits.
_SEAM = (
    r"(?<=(?<!\d)1[3-9]\d{9}<)/[a-z]++>(?=<[a-z][^<>]*+>\d)"
    r"|(?<=\d<)/[a-z]++>(?=<[a-z][^<>]*+>1[3-9]\d{9}(?!\d))"
)
_PIECE = re.compile(
    rf"""[<&{INVISIBLE}](?:
        (?<=<)(?i:
            (?P<block>/?(?:{_BLOCKS}|p{_LIKE_A_TAG}){_ATTRIBUTES}|{_SEAM})
          | (?P<code>script|style){_ATTRIBUTES} .*? (?:</(?P=code)\s*+>|\Z)
          | /?(?:{_INLINES}|[a-z][a-z\d:-]*+{_LIKE_A_TAG}){_ATTRIBUTES}
          | !--.*?(?:-->|\Z) | !\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z) | (?:!doctype|\?xml|!\[)[^<>]*+>
        )
      | (?<=&)(?:amp;)*(?P<entity>\#\d{{1,8}};?|\#[xX][\da-fA-F]{{1,6}};?|nbsp;?|[a-zA-Z][a-zA-Z\d]{{1,30}};)
      | (?<![<&])[{INVISIBLE}]*+
    )""",
    re.ASCII | re.DOTALL | re.VERBOSE,
)
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
has_no_markup = re.compile(f"[^<&{INVISIBLE}]*+").fullmatch
_ROUNDS = 4
_DISARMED = str.maketrans("<&", "＜＆")


def strip_markup(text: str) -> str:
    """`text` without markup, escaped markup included. Stripping the result changes nothing."""
    if "<" in text:  # the commonest tags, without a call for each
        text = text.replace("<p>", "\n").replace("</p>", "\n").replace("<br>", "\n")
    for _ in range(_ROUNDS):
        if has_no_markup(text) or (stripped := _PIECE.sub(_replacement, text)) == text:
            return text
        text = stripped
    # Markup nested this deep was made on purpose, and peeling all of it would take quadratic time.
    return _INVISIBLE.sub("", text.translate(_DISARMED))


def strip_with_offsets(text: str) -> tuple[str, list[int], list[int]]:
    """`text` without markup, and where each of its characters starts and ends in `text`."""
    text, starts, ends = _strip_once(text)
    if "<" not in text:
        return text, starts, ends
    text, firsts, lasts = _strip_once(text)  # tags that were escaped
    return text, [starts[first] for first in firsts], [ends[last - 1] for last in lasts]


def _strip_once(text: str) -> tuple[str, list[int], list[int]]:
    parts: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    done = 0
    for piece in _PIECE.finditer(text):
        start, end = piece.span()
        shown = _INVISIBLE.sub("", _replacement(piece))  # an entity may stand for an invisible character
        parts += text[done:start], shown
        starts += *range(done, start), *[start] * len(shown)
        ends += *range(done + 1, start + 1), *[end] * len(shown)
        done = end
    starts += range(done, len(text))
    ends += range(done + 1, len(text) + 1)
    return "".join(parts) + text[done:], starts, ends


def _replacement(piece: re.Match[str]) -> str:
    kind = piece.lastgroup
    if kind == "entity":
        return unescape(f"&{piece[kind]}")
    if kind == "cdata":
        return _INVISIBLE.sub("", piece[kind])
    return "\n" if kind == "block" else ""
