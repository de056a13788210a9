"""The names by which a formula can refer to the inputs."""

import re

lazy from core.formula.tokens import as_name

_UNIT = re.compile(r"\s*[(\[/,].*")


def symbols(inputs: int, letter: str = "x") -> tuple[str, ...]:
    """What formulas call the inputs: x alone, or x1, x2, …"""
    return (letter,) if inputs == 1 else tuple(f"{letter}{i + 1}" for i in range(inputs))


def input_spellings(titles: tuple[str, ...], has_symbols: bool = True) -> dict[str, int]:
    """Map each name to the index of its input, in order of precedence.

    A column called "Decimal date (yr)" is Decimal_date_yr or Decimal_date, in that case or in
    lower case. A name that two columns would share belongs to neither.
    The symbols are x, or x1, x2, …
    """
    count = len(titles)
    whole = [_identifier(title) for title in titles]
    short = [_identifier(_UNIT.sub("", title)) for title in titles]
    lower = [[name.lower() for name in names] for names in (whole, short)]
    # A column that is called x2 keeps that name wherever it stands.
    preferred = [["x"], whole, ["x1"]] if count == 1 else [whole, list(symbols(count))]
    spellings: dict[str, int] = {}
    for names in (*(preferred if has_symbols else [whole]), short, *lower):
        for position, text in enumerate(names):
            name = as_name(text)
            if name and name != "pi" and names.count(text) == 1:
                spellings.setdefault(name, position)
    return spellings


def _identifier(title: str) -> str:
    return "_".join(re.findall(r"\w+", title))
