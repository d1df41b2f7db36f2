"""Made-up phone numbers, names and other identifiers. Any match with a real one is chance."""

from random import Random

_PREFIXES = [*range(130, 140), 150, 151, 152, 153, 155, 156, 158, 159, 176, *range(180, 190), 198]
_AREA_CODES = {"010": 8, "020": 8, "021": 8, "028": 8, "0531": 8, "0571": 8, "0755": 8, "0312": 7, "0592": 7}
_WIDE = {code: code + 0xFEE0 for code in map(ord, "0123456789+-")}


def digits(rng: Random, count: int) -> str:
    return str(rng.randrange(10**count)).zfill(count)


def name(rng: Random) -> str:
    return rng.choice("王李张刘陈杨黄赵吴周") + rng.choice(["先生", "女士", "工", "老师", "经理"])


def mobile(rng: Random) -> str:
    return f"{rng.choice(_PREFIXES)}{digits(rng, 8)}"


def landline(rng: Random) -> tuple[str, str]:
    """An area code and a local number."""
    area_code, length = rng.choice(list(_AREA_CODES.items()))
    return area_code, f"{rng.randint(2, 8)}{digits(rng, length - 1)}"


def wide(number: str) -> str:
    return number.translate(_WIDE)


def untidy(rng: Random, number: str) -> str:
    """A mobile number as someone might type or paste it."""
    parts = number[:3], number[3:7], number[7:]
    spellings = [" ".join(parts), "-".join(parts), f"+86 {number}", f"0086-{number}", wide(number)]
    return rng.choice([*spellings, f"\u202d{' '.join(parts)}\u202c", "&nbsp;".join(parts)])


def id_number(rng: Random) -> str:
    born = f"{rng.randint(1950, 2004)}{rng.randint(1, 12):02}{rng.randint(1, 28):02}"
    return f"{rng.choice(['110105', '330106', '440304'])}{born}{digits(rng, 3)}{rng.choice('0123456789X')}"


def email(rng: Random) -> str:
    return f"{rng.choice(['wang', 'li.na', 'zhang_wei', 'chen'])}{digits(rng, 4)}@example.com"
