"""Laws that are sums of like terms, and trends with seasons."""

import re
from dataclasses import dataclass, replace
from functools import cache

from core.functions.laws.law import Law
from core.functions.laws.ranges import BEND, EDGE, GROWTH, INSIDE, OUTSIDE, PERIOD, WIDTH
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
    one_sign: bool = False  # terms of both signs would cancel, and mean nothing
    apart: str = ""  # positive where neighbours {0} and {1} can be told from each other
    common: bool = True

    def law(self, count: int) -> Law:
        return self.single if count == 1 else _sum(self, count)


@cache
def _sum(terms: Terms, count: int) -> Law:
    single, numbers = terms.single, range(1, count + 1)
    own = ["a", *single.ranges, *(text.split()[0] for text in single.derived)]
    pattern = re.compile(rf"\b({'|'.join(own)})\b")

    def numbered(*texts: str) -> tuple[str, ...]:
        return tuple(pattern.sub(rf"\g<1>{n}", text) for n in numbers for text in texts)

    positive = [f"a1*a{n}" for n in numbers[1:] if terms.one_sign]
    positive += [terms.apart.format(n, n + 1) for n in numbers[:-1] if terms.apart]
    positive += [text for text in numbered(*single.positive) if not terms.one_sign or "-" in text]
    word = str((*_NUMBERS, count)[min(count - 2, len(_NUMBERS))])
    return replace(
        single,
        name=terms.plural.format(count=word, multiple=_MULTIPLES[min(count - 2, 1)]),
        formula=" + ".join(numbered(single.formula)),
        ranges=dict(zip(numbered(*single.ranges), [*single.ranges.values()] * count, strict=True)),
        derived=numbered(*single.derived),
        positive=tuple(positive),
        common=single.common and terms.common,
    )


_JUMP = Law("Step", "a*step(x - at)", {"at": INSIDE}, constant="usual")
_BREAK = Law(
    "One break", "a*max(x - at, 0)", {"at": INSIDE}, constant="usual", on_slope="{} in a line"
)
_BEND = replace(
    _BREAK, name="One bend", formula="a*sqrt((x - at)^2 + w^2)", ranges={"at": INSIDE, "w": WIDTH}
)
_POLE = Law("Hyperbola", "a/(x - pole)", {"pole": OUTSIDE}, constant="usual")
JUMPS = Terms(_JUMP, "{count} steps", 12, (0, 3))
PEAKS = tuple(
    Terms(LAWS[f"{kind} peak"], f"{{count}} {kind} peaks", 12, (0, 2), True, apart)
    for kind, width in (("Gaussian", "sigma"), ("Lorentzian", "gamma"), ("Voigt", "gamma"))
    for apart in [f"mu{{1}} - mu{{0}} - min({width}{{0}}, {width}{{1}})"]
)
SMOOTH_SUMS = (
    Terms(LAWS["Exponential decay"], "{multiple} exponential decay", 3, one_sign=True),
    Terms(LAWS["Power law"], "{count} powers", 2, (-1, -1), common=False),
    Terms(
        Law("Soft step", "a/(1 + exp(-(x - at)/w))", {"at": INSIDE, "w": EDGE}, constant="usual"),
        "{count} soft steps",
        4,
        apart="at{1} - at{0} - 2*(w{0} + w{1})",
    ),
    Terms(LAWS["Sine wave"], "{count} sine waves", 4),
    Terms(_BREAK, "{count} breaks", 6, (1, 1)),
    Terms(_BEND, "{count} bends", 3, (1, 1), apart="at{1} - at{0} - w{0} - w{1}"),
    Terms(_POLE, "{count} poles", 2),
    *PEAKS,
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
            "Periodic wave", waves, {"period": PERIOD}, (), (), "always", True, "", trend, trend
        )
    ranges = {"period": PERIOD, "k": GROWTH} | ({"q": BEND} if growth > 1 else {})
    formula = f"exp(k*t{' + q*t^2' if growth > 1 else ''})*(a0 + {waves})"
    return Law("Growth with seasons", formula, ranges, constant="never", common=True)


def every_sum() -> list[Law]:
    sums = [terms.law(n + 1) for terms in (JUMPS, *SMOOTH_SUMS) for n in range(terms.most)]
    return sums + [seasons(n + 1, growth) for n in range(MOST_HARMONICS) for growth in range(3)]
