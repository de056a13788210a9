"""Laws that are sums of like terms, and trends with seasons."""

import re
from dataclasses import dataclass, replace
from functools import cache

from core.functions.laws.law import Law
from core.functions.laws.ranges import BEND, EDGE, GROWTH, INSIDE, PERIOD
from core.functions.laws.table import LAWS

MOST_HARMONICS = 8
_NUMBERS = ("Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten")
_MULTIPLES = ("Double", "Triple")


@dataclass(frozen=True, eq=False)
class Terms:
    """Copies of a law of one term, whose weight is `a`."""

    single: Law
    plural: str  # with {count} or {multiple}
    most: int
    degrees: tuple[int, int] = (0, 1)  # the first and the highest degree of the baseline
    apart: str = ""  # positive unless neighbours {0} and {1} merge or cancel, and mean nothing
    common: bool = True

    @property
    def has_corners(self) -> bool:
        return self.single in (_JUMP, _BREAK)

    def law(self, count: int) -> Law:
        return self.single if count == 1 else _sum(self, count)


@cache
def _sum(terms: Terms, count: int) -> Law:
    single, numbers = terms.single, range(1, count + 1)
    own = ["a", *single.ranges, *(text.split()[0] for text in single.derived)]
    pattern = re.compile(rf"\b({'|'.join(own)})\b")

    def numbered(*texts: str) -> tuple[str, ...]:
        return tuple(pattern.sub(rf"\g<1>{n}", text) for n in numbers for text in texts)

    positive = [terms.apart.format(n, n + 1) for n in numbers[:-1] if terms.apart]
    positive += numbered(*(text for text in single.positive if text != "a" or not terms.apart))
    word = str((*_NUMBERS, count)[min(count - 2, len(_NUMBERS))])
    name = terms.plural.format(count=word, multiple=_MULTIPLES[min(count - 2, 1)])
    return LAWS.get(name) or replace(
        single,
        name=name,
        formula=" + ".join(numbered(single.formula)),
        ranges=dict(zip(numbered(*single.ranges), [*single.ranges.values()] * count, strict=True)),
        derived=numbered(*single.derived),
        positive=tuple(positive),
        common=single.common and terms.common,
    )


def _peaks(kind: str, width: str) -> Terms:
    """Peaks may overlap; a peak and a dip may not."""
    narrower, both = f"min({width}{{0}}, {width}{{1}})", f"{width}{{0}} + {width}{{1}}"
    apart = f"mu{{1}} - mu{{0}} - max({narrower}, ({both})*step(-a{{0}}*a{{1}}))"
    return Terms(LAWS[f"{kind} peak"], f"{{count}} {kind} peaks", 12, (0, 3), apart)


_PLACED = {"at": INSIDE}
_JUMP = Law("Step", "a*step(x - at)", _PLACED, constant="always")
_LOGISTIC = Law("Logistic", "a/(1 + exp(-(x - at)/w))", _PLACED | {"w": EDGE}, constant="always")
_BREAK = Law("One break", "a*max(x - at, 0)", _PLACED, constant="always", on_slope="{} in a line")


JUMPS = Terms(_JUMP, "{count} steps", 12, (0, 3), "at{1} - at{0} - 1.5*gap")
PEAKS = (_peaks("Gaussian", "sigma"), _peaks("Lorentzian", "gamma"), _peaks("Voigt", "gamma"))
SUMS = (
    Terms(LAWS["Exponential decay"], "{multiple} exponential decay", 3, apart="a{0}*a{1}"),
    Terms(LAWS["Power law"], "{count} powers", 2, (-1, -1), common=False),
    Terms(LAWS["Sine wave"], "{count} sine waves", 4),
    Terms(_LOGISTIC, "{count} logistic steps", 4, apart="at{1} - at{0} - 2*(w{0} + w{1})"),
    Terms(_BREAK, "{count} breaks", 6, (1, 1)),
)


@cache
def seasons(harmonics: int, growth: int = 0) -> Law:
    """A wave and its harmonics; times the exponential of a polynomial of degree `growth`."""
    waves = " + ".join(
        f"{weight}{n}*{wave}({2 * n}*pi*t/period)"
        for n in range(1, harmonics + 1)
        for weight, wave in (("a", "cos"), ("b", "sin"))
    )
    if not growth:
        trend = "Trend with seasons"
        return Law(
            "Periodic wave", waves, {"period": PERIOD}, (), (), "always", False, "", trend, trend
        )
    ranges = {"period": PERIOD, "k": GROWTH} | ({"q": BEND} if growth > 1 else {})
    formula = f"exp(k*t{' + q*t^2' if growth > 1 else ''})*(a0 + {waves})"
    return Law("Growth with seasons", formula, ranges, constant="never")


def every_sum() -> list[Law]:
    sums = [terms.law(n + 1) for terms in (*SUMS, *PEAKS, JUMPS) for n in range(terms.most)]
    return sums + [seasons(n + 1, growth) for n in range(MOST_HARMONICS) for growth in range(3)]
