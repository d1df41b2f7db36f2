"""One spelling for the characters that numbers are written in. Each stays in its place."""

import re
import unicodedata

_WIDE_DIGITS = "０-９\u0660-\u0669\u06f0-\u06f9\U0001d7ce-\U0001d7ff"
_NUMERALS = {"幺": "1"} | {
    char: str(int(unicodedata.numeric(char)))
    for char in "零〇一二三四五六七八九壹贰叁肆伍陆柒捌玖⓪①②③④⑤⑥⑦⑧⑨⓿❶❷❸❹❺❻❼❽❾⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉"
}
_DASHES = "\u2010-\u2015\u2212\u2500\u2501\u30fc\ufe58\ufe63\uff0d"
_SPACES = "\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_SIGNS = "Ａ-Ｚａ-ｚ＃％＊＋．／＠＿～﹢﹫Ⅹⅹ"

NUMERALS = "".join(_NUMERALS)
FOLDED = f"{_WIDE_DIGITS}{_DASHES}{_SPACES}{_SIGNS}"
"""These two are insides of character classes."""

# Numerals are digits only in a row too long to be a word, a bullet or a footnote mark.
# Opening with one class lets `re` skip fast.
_ODD = re.compile(
    f"[{FOLDED}{NUMERALS}](?:(?<![{NUMERALS}])[{FOLDED}]*+|(?:[ {_DASHES}{_SPACES}-]?[{NUMERALS}]){{6,}}+)"
)
_is_folded = re.compile(
    f"[^{FOLDED}{NUMERALS}]*+"
    f"(?:[{NUMERALS}](?<![ 0-9-].)[{NUMERALS}]{{0,5}}+(?![ 0-9{NUMERALS}-])[^{FOLDED}{NUMERALS}]*+)*+"
).fullmatch
"""Says yes in half the time that it takes `_ODD` to find nothing."""


def _spelled(*places: str) -> str:
    """A pattern for one of the given digits at each place, each as itself or as a numeral."""
    spellings = (digits + "".join(n for n in NUMERALS if _NUMERALS[n] in digits) for digits in places)
    return "".join(f"[ -]?[{each}]" for each in spellings)


# Among digits, numerals are digits only where together they make a whole number. Those that
# touch it may belong to a word, as in 张三138零零一三8000一直.
_ANY, _NOT_0_OR_1 = "0123456789", "23456789"
_NEXT = f"(?:{_spelled(_ANY)})"
_IN_A_WORD = rf"[^\W\dA-Za-z{NUMERALS}]"
_MIXED = re.compile(
    rf"""(?=[0-9{NUMERALS}])(?:(?<![0-9{NUMERALS}])|(?<=86)|(?<={_IN_A_WORD}[{NUMERALS}]))(?:
        {_spelled("1", "3456789")}{_NEXT}{{9}}  # a mobile
      | {_spelled("0", "12", _ANY, _NOT_0_OR_1)}{_NEXT}{{7}}  # landlines
      | {_spelled("0", "3456789", _ANY, _ANY, _NOT_0_OR_1)}{_NEXT}{{6,7}}
      | {_NEXT}{{6}}(?:{_spelled("1", "9")}|{_spelled("2", "0")}){_NEXT}{{9,10}}  # an ID number
      | {_spelled("6", "2")}{_NEXT}{{14}}(?:{_NEXT}{{3}})?  # a card
    )(?=[{NUMERALS}]{{1,2}}{_IN_A_WORD}|(?![0-9{NUMERALS}]))""",
    re.VERBOSE,
)
_mixes = re.compile(f"[{NUMERALS}](?:(?<=[0-9].)|(?<=[0-9][ -].)|[ -]?[0-9])").search
# A numeral at either end may be a bullet or a word, and 一 before a digit may be a dash.
_is_meant = re.compile(f"[幺零〇]|.(?!一[ 0-9])[{NUMERALS}].|^一.*一").search


class _Plain(dict[int, str]):
    def __missing__(self, point: int) -> str:
        char = chr(point)
        if char.isspace():
            plain = " "
        elif char.isdecimal():
            plain = str(int(char))
        elif re.match(f"[{_DASHES}]", char):
            plain = "-"
        else:
            plain = _NUMERALS.get(char) or unicodedata.normalize("NFKC", char)
        self[point] = plain
        return plain


_PLAIN = _Plain()


def fold(text: str) -> str:
    """`text`, of the same length, with its digits, letters, dashes and spaces in ASCII."""
    if _is_folded(text):
        return text
    text = _ODD.sub(lambda odd: odd[0].translate(_PLAIN), text)
    return _MIXED.sub(_unmixed, text) if _mixes(text) else text


def _unmixed(number: re.Match[str]) -> str:
    return number[0].translate(_PLAIN) if _is_meant(number[0]) else number[0]
