"""What columns' names say: their part in a fit, and what they have in common."""

import re
import unicodedata
from functools import lru_cache
from itertools import takewhile

from app.document.table import Column

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+|[±#]")
_UNIT = re.compile(r"\s*[(\[].*|(?<=\w)\s*[/,].*")
_SHORTEST_STEM = 4


def _kind(words: str) -> tuple[str, ...]:
    return tuple(words.split())


# A word that ends in * stands for any that begins so.
ORDINAL = _kind("epoch* iteration* generation* cycle* step")  # time by counting
TIME = ORDINAL + _kind(
    "t time* zeit temps tiempo tempo date* datum elapsed year* yr day* hour* hr hrs week* month* "
    "minute* second* sec age"
)
SET = _kind(
    "dose* dosage dilution wave* lambda nm freq* hz angle theta position* distance* dist depth "
    "shift binding channel substrate agonist ligand standard"
)
SET_OR_MEASURED = _kind(
    "conc* temp* pressure* volt* potential ph load strain speed velocity size length height "
    "energy field displacement extension volume mass diameter radius"
)
MEASURED = _kind(
    "response* resp signal* abs absorb* transmit* reflect* od intensit* rate* yield* densit* "
    "count* current force stress value* average avg mean anomaly level* activity amplitude "
    "fluor* lumin* viability inhibition effect result* output loss* growth weight "
    "prop* percent* pct fraction ratio mortality survival"
)
REFERENCE = _kind(
    "dark ref reference blank baseline background fit fitted model lower upper n tot total"
)
_NUMBER = _kind("# id idx index no nr num number")
MAY_COUNT = _kind("no nr num number sample")  # either numbers things, or counts them
_NUMBERED = _kind(
    "row* obs observation record point scan subject* subj patient participant animal individual "
    "specimen sample run* rep repl* trial batch block lot plate well plot group* curve series "
    "segment experiment assay site station code flag status"
)
ERROR = _kind(
    "± σ δ sigma sig sd sdev std stdev stddev dev deviation se sem stderr err error* unc uncert*"
)
_QUALIFIES_AN_ERROR = _kind("standard of the in mean abs absolute total stat bar bars y")
_ERROR_PREFIXES = ("d", "s", "e", "u", "δ", "σ", "err", "sd", "sig", "sigma")


@lru_cache(maxsize=1024)
def words_of(name: str) -> tuple[str, ...]:
    """Those of “rootLength (cm)” are root and length."""
    letters = unicodedata.normalize("NFKC", name)
    return tuple(word.lower() for word in _WORD.findall(_UNIT.sub("", letters) or letters))


@lru_cache(maxsize=4096)
def says(name: str, kind: tuple[str, ...]) -> bool:
    return any(_is_of(word, kind) for word in words_of(name))


def is_identifier(name: str) -> bool:
    """Such as “Run” or “Flight number”, but not “starting point”."""
    words = words_of(name)
    is_numbered = bool(words) and (words[-1] in _NUMBER or words[0] == "unnamed")
    return is_numbered or (len(words) == 1 and _is_of(words[0], _NUMBERED))


def is_error_of(name: str, other: str) -> bool:
    """Whether the name is that of the other column's error: signal_sd, dy or u(y)."""
    if _spellings(name) & _error_spellings(other):
        return True
    rest = _subject_of_error(name) if says(name, ERROR) else None
    return bool(rest and rest <= set(words_of(other)) and not says(other, ERROR))


def is_bare_error(name: str) -> bool:
    """Such as “sd” or “Standard error”, which does not say of what."""
    return says(name, ERROR) and not _subject_of_error(name)


def shares_a_stem(name: str, other: str) -> bool:
    """As logconc and conc do, or Time (s) and Time (min)."""
    stems = [word for word in words_of(other) if len(word) >= _SHORTEST_STEM]
    return words_of(name) == words_of(other) or any(stem in _letters(name) for stem in stems)


def common_title(columns: list[Column]) -> str:
    """The words that the names begin with, and the unit, as far as they share them."""
    places = zip(*(re.findall(r"[^\W\d_]+", column.name) for column in columns), strict=False)
    words = [same[0] for same in takewhile(lambda words: len(set(words)) == 1, places)]
    units = {column.written_unit for column in columns}
    unit = units.pop() if len(units) == 1 else ""
    name = " ".join(word for word in words if word != unit) or "y"
    return f"{name} ({unit})" if unit else name


@lru_cache(maxsize=1024)
def _spellings(name: str) -> frozenset[str]:
    return frozenset({_letters(name), _letters(_UNIT.sub("", name))})


@lru_cache(maxsize=1024)
def _error_spellings(name: str) -> frozenset[str]:
    stem = _letters(_UNIT.sub("", name))
    spelled = [*(prefix + stem for prefix in _ERROR_PREFIXES), f"{stem}err", f"{stem}sd"]
    return frozenset(spelled if stem else ())


def _subject_of_error(name: str) -> set[str]:
    return {word for word in words_of(name) if not _is_of(word, ERROR + _QUALIFIES_AN_ERROR)}


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _is_of(word: str, kind: tuple[str, ...]) -> bool:
    return word in kind or any(word.startswith(each[:-1]) for each in kind if each[-1] == "*")
