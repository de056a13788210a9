"""An equation as the heading of its parameters: with the columns' names, and kept short."""

import re
from itertools import count, takewhile

from app.pipeline import Analysis
from app.report.typeset import readable
from core.formula.tokens import as_name, tokenise
from core.functions.equation.predictor import EquationPredictor

_MOST_CHARACTERS = 90  # three lines of the panel
_LONGEST_UNBROKEN = 32
_LONGEST_NAME, _LONGEST_RESULT = 12, 18
_MOST_NAME_CHARACTERS = 24  # over all the places where an input stands
_FEWEST_SUMMED = 3
_FIRST = re.compile(r"(?<=[^\W\d])1\b")  # the number in a1 or mu1
_UNIT = re.compile(r"\s+(\([^()]*\)|\[[^][]*\]|/ \S+)$")


def whole_equation(analysis: Analysis) -> str:
    """Such as “rate = Vmax·conc/(Km + conc)”."""
    result, right = _sides(analysis)
    return f"{result} = {readable(right)}"


def short_equation(analysis: Analysis) -> str:
    """Like terms become a Σ, and the middle of a long sum is left out. It wraps between terms."""
    result, right = _sides(analysis)
    terms = [readable(term) for term in _summed(_terms(right))]
    if len(" ".join(terms)) > _MOST_CHARACTERS:
        last = terms.pop() if len(terms) > 1 and len(terms[-1]) <= _LONGEST_UNBROKEN else ""
        room = _MOST_CHARACTERS - len(last)
        while len(terms) > 1 and len(" ".join(terms)) > room:
            terms.pop()
        terms = [terms[0][:room] + "…"] if len(terms[0]) > room else [*terms, "+ …"]
        terms += [last] if last else []
    joined = (t.replace(" ", "\u00a0") if len(t) <= _LONGEST_UNBROKEN else t for t in terms)
    return f"{result} = {' '.join(joined)}"


def _sides(analysis: Analysis) -> tuple[str, str]:
    predictor, project = analysis.fit.predictor, analysis.project
    assert isinstance(predictor, EquationPredictor)
    bound = predictor.bound
    text = " ".join(bound.equation.text.split("=")[-1].split())
    tokens = [token for token in tokenise(text) if token.kind == "name"]
    places = [token for token in tokens if token.text in bound.inputs]
    taken = {readable(token.text) for token in tokens if token.text not in bound.inputs}
    names = [_UNIT.sub("", title) for title in project.names]
    reads_well = len(set(names)) == len(names) and all(
        as_name(name.replace(".", "_"))
        and readable(name) not in taken
        and len(name) <= _LONGEST_NAME
        and len(name) * sum(bound.inputs[p.text] == k for p in places) <= _MOST_NAME_CHARACTERS
        for k, name in enumerate(names)
    )
    for token in reversed(places if reads_well else []):
        before, after = text[: token.start], text[token.end :]
        # In 2x and ωt nothing stands between the factors.
        before += "*" if before[-1:].isalnum() and names[bound.inputs[token.text]][1:] else ""
        text = before + names[bound.inputs[token.text]] + after
    result = _UNIT.sub("", project.mean_title)
    is_clear = len(result) <= _LONGEST_RESULT and result not in (*taken, *bound.inputs)
    return result if is_clear else "y", text


def _terms(text: str) -> list[str]:
    """The terms of a sum, each but the first with its sign."""
    depth, starts, before = 0, [0], "("
    for token in tokenise(text.replace(".", "0"), limited=False):  # a column may be Sepal.Width
        depth += (token.kind == "(") - (token.kind == ")")
        if not depth and token.kind in ("+", "-") and before in ("name", "number", ")"):
            starts.append(token.start)
        before = token.kind
    return [text[a:b].strip() for a, b in zip(starts, [*starts[1:], len(text)], strict=True)]


def _summed(terms: list[str]) -> list[str]:
    def follows(n: int) -> bool:
        return terms[n - 1 : n] == [f"+ {_FIRST.sub(str(n), terms[0])}"]

    alike = 1 + len(list(takewhile(follows, count(2))))
    if alike < _FEWEST_SUMMED:
        return terms
    return [f"Σ {_FIRST.sub('ᵢ', readable(terms[0]))}", *terms[alike:]]
