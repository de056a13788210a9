"""Named laws. An equation is a law if its text is that law's, so nothing else need be stored."""

import re
from functools import cache, lru_cache
from itertools import count
from typing import NamedTuple

from core.functions.laws.law import MOST_DEGREE, NO_BASELINE, Law, baseline
from core.functions.laws.sums import JUMPS, PEAKS, SUMS, every_sum, seasons
from core.functions.laws.table import GROUPS, LAWS

__all__ = ["LAWS", "Law", "NamedLaw", "law_of", "offered_laws", "origin_in"]

_SHIFTED = r"\(x([-+][\d.]+(?:e[-+]\d+)?)\)"


class NamedLaw(NamedTuple):
    law: Law
    degree: int  # of the baseline

    @property
    def title(self) -> str:
        return self.law.title(self.degree)


@lru_cache(maxsize=32)
def law_of(text: str) -> NamedLaw | None:
    """Spaces, and a number that is taken from x, make no difference."""
    key = _key(text)
    for degree in range(MOST_DEGREE, NO_BASELINE - 1, -1):
        tail = _key(baseline(degree))
        if key.endswith(tail) and (law := _by_formula().get(key.removesuffix(tail))):
            return NamedLaw(law, degree)
    return None


def offered_laws() -> dict[str, list[NamedLaw]]:
    """By group: the table, and the shortest of each kind of sum that is not in it."""
    groups = {
        group: [NamedLaw(law, law.usual_degree) for law in laws] for group, laws in GROUPS.items()
    }
    sums = [
        NamedLaw(
            next(law for n in count(1) if (law := terms.law(n)).name not in LAWS), terms.degrees[0]
        )
        for terms in (*PEAKS, *SUMS, JUMPS)
    ]
    waves = [NamedLaw(seasons(2), 0), NamedLaw(seasons(2), 2), NamedLaw(seasons(2, 1), NO_BASELINE)]
    return groups | {"Sums of like terms": sums + waves}


def origin_in(text: str) -> float:
    """The number that a law's text takes from x."""
    found = re.search(_SHIFTED, "".join(text.split()))
    return -float(found[1]) if found else 0.0


def _key(text: str) -> str:
    return re.sub(rf"{_SHIFTED}|\bt\b", "x", "".join(text.split()))


@cache
def _by_formula() -> dict[str, Law]:
    return {_key(law.formula): law for law in (*every_sum(), *LAWS.values())}
