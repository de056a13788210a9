"""Classify a cell as a number, date, time, missing value or text.

A cell's *shape* is its text with every digit turned into 9. A million cells have only a few
shapes, so each shape is parsed once here, and the digits are then picked out by position.
"""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

SHAPE_CACHE_SIZE = 4096
_TO_SHAPE = bytes.maketrans(b"012345678", b"9" * 9)
_LONGEST_VALUE = 400  # characters; enough for 1e308 written out


class Kind(IntEnum):
    BLANK = 0
    MISSING = 1
    TEXT = 2
    NUMBER = 3
    QUANTITY = 4  # a number with a unit in letters: 5 kg
    DATE = 5
    TIME = 6


_SHEET_ERROR = r"#(?:n/?a|nv|null!|[^\W\d][\w/¡]+[!?])|err:9+|#{3,}"
NO_LABEL = re.compile(rf"|n/?a|nan|nat|null|<na>|\?|{_SHEET_ERROR}", re.I)
_MISSING = re.compile(
    rf"{NO_LABEL.pattern}|[-–—.*?_/:]+|[-+]nan|n\.? ?[adv]\.?|k\. ?a\.|none|nil|missing|\\n"
    r"|err(?:or)?|over(?:flow|load|range)?|[<>]=? ?(?:[9.,]+|lo[dq])|-?9\.#(?:ind|qnan)9*",
    re.I,
)
INFINITY = re.compile(r"\s*([-+−]?)(?:inf(?:inity)?|∞|9\.#inf9*)\s*", re.I)
COMMENT = re.compile(rf"\s*(?!(?:{_SHEET_ERROR})(?!\w))(?:#|//|%|!|;\s*[^\W\d])", re.I)

CURRENCY = r"[A-Z]{0,2}\$|[€£¥₹₩₽]|CHF|EUR|USD|GBP"
_NUMBER = re.compile(
    rf"""\s*(?:'|=")?(?P<lead>\(?[-+−–]?\s?(?:(?P<before>{CURRENCY})\s*\(?[-+−–]?)?)
    (?P<unsigned>(?P<digits>[.,]?9(?:[9.,]|['’\s]999)*)
    (?P<exponent>[eE][-+−]?9+|[dD][-+]9+)?)
    (?P<trail>\)?\s?(?:(?P<after>[%‰]|{CURRENCY})|(?P<unit>(?:°|[^\W\d_])(?:/?[^\W\d_]){{0,5}}))?
    \)?-?)[";]?(?:\s+\#.*)?\s*""",
    re.X,
)
_DIGITS_WITH_MARK = {
    ".": re.compile(r"(?:9*|9{1,3}([,'’\s])999(?:\1[9]{3})*|99?(?:,99)+,999)(?:\.9*)?"),
    ",": re.compile(r"(?:9*|9{1,3}([.'’\s])999(?:\1[9]{3})*)(?:,9+)?"),
}

_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio",
    "february februar février fevrier febrero febbraio",
    "march märz mrz mars marzo",
    "april avril abril aprile",
    "may mai mayo maggio",
    "june juni juin junio giugno",
    "july juli juillet julio luglio",
    "august août aout agosto",
    "september septembre septiembre settembre",
    "october oktober octobre octubre ottobre",
    "november novembre noviembre",
    "december dezember décembre decembre diciembre dicembre",
)
MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"
}
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>99?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>9999|99)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?"
_TIME = (
    r"(?P<hour>9{1,6}):(?P<minute>99)(?::(?P<second>99)(?:[.,:](?P<fraction>9+))?)?"
    r"(?:\s?(?P<am_pm>[ap])\.?m\.?)?"
)
_ZONE = (
    r"\s?(?:Z|(?-i:UTC|[A-Z]{2,3}[TZ]))?"
    r"(?:(?P<zone_sign>[-+])(?P<zone_hour>99)(?::?(?P<zone_minute>99))?)?"
)
_DAYS = (
    r"(?P<year>9999)[-/.](?P<month>99?)[-/.](?P<day>99?)",
    r"(?P<first>99?)(?P<mark>[-/.]) ?(?P<middle>99?)(?P=mark) ?(?P<last>9999|99)",
    rf"{_DAY}[-/ ]?{_NAME}[-/, ]{{0,2}}{_YEAR}",
    rf"{_NAME}[-/ ]+{_DAY}[-/, ]+{_YEAR}",
    rf"(?P<year>9999)[-/ ]{_NAME}(?:[-/ ]{_DAY})?",
    rf"{_NAME}[-/ ](?P<year>9999)",
    rf"{_NAME}-(?P<year>99)",  # Excel's mmm-yy
    r"(?P<year>9999)[-/M](?P<month>99)",
    r"(?P<month>99?)/(?P<year>9999)",
    r"(?P<year>9999)[- ]?Q(?P<quarter>9)",
)
_DATES = (
    *(rf"{_WEEKDAY}{day}(?:(?:T|_|,?\s+){_TIME}{_ZONE})?" for day in _DAYS),
    rf"{_WEEKDAY}{_NAME}\s+{_DAY}\s+{_TIME}{_ZONE}\s+(?P<year>9999)",
    r"(?P<year>9999)(?P<month>99)(?P<day>99)[T_](?P<hour>99)(?P<minute>99)(?P<second>99)" + _ZONE,
)
_TIMES = (
    rf"(?P<minus>-)?(?:(?P<days>9{{1,4}})(?: ?d(?:ays?)?,? |\.(?=99:99:)))?{_TIME}",
    r"(?P<minute>9{1,3}):(?P<second>99)[.,](?P<fraction>9+)",
    r"(?P<minus>-)?PT(?P<hour>9+)H(?P<minute>99?)M(?P<second>99?)(?:\.(?P<fraction>9+))?S",
)


@dataclass(frozen=True)
class NumberShape:
    match: re.Match[str]
    marks: str  # the decimal marks with which the digits are a valid number
    negative: bool
    unit: str


def shape_of(text: str) -> str:
    return text.encode().translate(_TO_SHAPE).decode()


def byte_span(match: re.Match[str], group: str) -> slice:
    """Return the position of a match group in the cell's UTF-8 bytes."""
    start, end = (len(match.string[:place].encode()) for place in match.span(group))
    return slice(start, end)


@lru_cache(SHAPE_CACHE_SIZE)
def number_shape(shape: str) -> NumberShape | None:
    match = _NUMBER.fullmatch(shape) if len(shape) <= _LONGEST_VALUE else None
    if match is None:
        return None
    around, digits = match["lead"] + match["trail"], match["digits"]
    marks = "".join(mark for mark, valid in _DIGITS_WITH_MARK.items() if valid.fullmatch(digits))
    signs = sum(map(around.count, "-−–("))
    if not marks or signs > 1 or around.count("(") != around.count(")"):
        return None
    unit = match["before"] or match["after"] or match["unit"] or ""
    return NumberShape(match, marks, signs == 1, unit)


@lru_cache(SHAPE_CACHE_SIZE)
def time_shape(shape: str) -> re.Match[str] | None:
    """Match a shape against the date and time formats. The named groups are the fields."""
    if len(shape) > _LONGEST_VALUE or shape.count("9") < 2:
        return None
    for pattern in (*_TIMES, *_DATES):
        match = re.fullmatch(rf"\s*{pattern}\s*", shape, re.I)
        if match and match.groupdict().get("name", "may").lower() in MONTHS:
            return match
    return None


@lru_cache(SHAPE_CACHE_SIZE)
def kind_of_shape(shape: str) -> Kind:
    if not shape.strip():
        return Kind.BLANK
    if number := number_shape(shape):
        return Kind.QUANTITY if number.match["unit"] else Kind.NUMBER
    if INFINITY.fullmatch(shape):
        return Kind.NUMBER
    if _MISSING.fullmatch(shape.strip()):
        return Kind.MISSING
    if time := time_shape(shape):
        return Kind.DATE if {"year", "last"} & time.groupdict().keys() else Kind.TIME
    return Kind.TEXT


def kind_of(cell: str) -> Kind:
    return kind_of_shape(shape_of(cell))


def is_value(kind: int) -> bool:
    return kind >= Kind.NUMBER
