"""E-mail addresses in folded text.

People write `#`, `at` or `艾特` for `@`, and `。`, `dot` or `点` for a dot, to get past filters or by a slip.
"""

import re

from ...dicts.numbers import FACTS
from .spans import Span

_OPEN, _CLOSE = r"(（\[【{", r")）\]】}"
_COMMON_END = r"(?:(?i:com|cn|net|org|edu|gov)(?![A-Za-z]))"
_MAIL_HOST = f"(?i:{'|'.join(FACTS.mail_hosts)})"
_DOT = (
    rf"(?:\.{{1,2}}+|\s?[.。点,，]\s?(?={_COMMON_END})"
    rf"|\s(?i:dot)\s|\s?[{_OPEN}]\s?(?i:dot|[.点])\s?[{_CLOSE}]\s?)"
)
_HOST = rf"(?:[\w-]{{1,63}}+{_DOT}){{1,8}}"
_MAIL_HOST_NEXT = f"(?={_MAIL_HOST}{_DOT})"
_SIGN_AND_HOST = re.compile(
    rf"""[@\#{_OPEN}艾aA](?:
        (?:(?<=@)|(?<=艾)特|(?<=[{_OPEN}])\s?(?i:at|@|艾特)\s?[{_CLOSE}])\s?{_HOST}[A-Za-z]{{2,24}}
      | (?<=\#){_HOST}{_COMMON_END}
      | (?<=@)(?:[\w\u4e00-\u9fff-]{{1,20}}+\.(?:中国|公司|{_COMMON_END}(?:\.cn)?)
                |{_MAIL_HOST}{_COMMON_END}?(?!\w))
      | (?<=[aA])[tT](?:{_MAIL_HOST_NEXT}|(?<=[\s_-]..)[\s_-](?:{_MAIL_HOST_NEXT}|(?P<word>(?!www\.))))
        {_HOST}{_COMMON_END}
    )""",
    re.ASCII | re.VERBOSE,
)
# Matched backwards from the sign. Nothing shows where a Chinese name starts, so it gets three characters.
_NAME = re.compile(
    r"[\s@]?[\w.%+-]++(?:'[A-Za-z][\w.%+-]*+|\s(?i:tod)\s[\w.%+-]++)*+|[\u4e00-\u9fff]{1,3}", re.ASCII
)
_ENGLISH = re.compile(r"(?<=[A-Za-z]\s)[A-Za-z]++\s..\s(?!\S++\s(?i:dot)\s)").match
_SPEAKS_OF_MAIL = re.compile("(?i)mail|邮").search
_REACH = 30


def find_emails(text: str) -> list[Span]:
    spans: list[Span] = []
    # Far quicker than a search.
    if not ("@" in text or "#" in text or "艾" in text or "t" in text or "T" in text):
        return spans
    done = 0
    for host in _SIGN_AND_HOST.finditer(text):
        sign = host.start()
        if name := _NAME.match(text[done:sign][::-1]):
            start = sign - name.end()
            if host["word"] is None or not _is_a_sentence(text, start, host.end(), done):
                spans.append((start, host.end(), "email"))
        done = host.end()
    return spans


def _is_a_sentence(text: str, start: int, end: int, floor: int) -> bool:
    """Whether `at` is plain English, as in `the form is at example.com`."""
    return bool(_ENGLISH(text, start, end)) and not _SPEAKS_OF_MAIL(text, max(floor, start - _REACH), start)
