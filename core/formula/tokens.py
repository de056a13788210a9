"""Split text into tokens. Python's tokeniser would misread 0x, 2j and x²."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from core.errors import FitError

MOST_CHARACTERS = 2000

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_GREEK = "α-ωµϑϕϵ"
_PLAIN = str.maketrans(
    _SUPERSCRIPTS + "₀₁₂₃₄₅₆₇₈₉" + "⁺⁻−–·⋅×∙∗÷⁄[]{};µ", "0123456789" * 2 + "+---*****//()(),μ"
)
_SPELLINGS = {"**": "^", "π": "pi", "Pi": "pi", "PI": "pi", "√": "sqrt"}
_MODULE = r"(?:np|numpy|math|(?:scipy\.)?special)\."  # as in formulas pasted from Python
# A small Greek letter is a name by itself, so that 2πx and ωt are products.
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
    |(?P<raised>[⁺⁻]?[{_SUPERSCRIPTS}]+)
    |(?P<euler>{_MODULE}e\b)
    |(?:{_MODULE}(?=pi\b|\w\w+\s*\())?(?P<name>[√π]|Δ?[{_GREEK}][0-9₀-₉]*(?:_[^\W{_SUPERSCRIPTS}]+)?
        |[^\W\d](?:_[{_GREEK}]|[^\W{_SUPERSCRIPTS}{_GREEK}])*)
    |(?P<sign>\*\*|\S)""",
    re.VERBOSE,
)
_ADVICE = {"|": " Write abs(x) for |x|.", ".": " Write * to multiply."}


class FormulaError(FitError):
    """An error located at `text[start:end]` of the formula."""

    def __init__(self, message: str, start: int = 0, end: int = 0) -> None:
        super().__init__(message)
        self.start, self.end = start, end


class Token(NamedTuple):
    kind: str  # "number", "name", or one of + - * / ^ ( ) , =
    text: str
    start: int
    end: int

    def error(self, message: str) -> FormulaError:
        return FormulaError(message, self.start, self.end)


def tokenise(text: str, limited: bool = True) -> list[Token]:
    if limited and len(text) > MOST_CHARACTERS:
        message = f"The formula has {len(text):,} characters; the limit is {MOST_CHARACTERS:,}."
        raise FormulaError(message, MOST_CHARACTERS, len(text))
    return [token for match in _TOKEN.finditer(text) for token in _tokens(match)]


def as_name(text: str) -> str | None:
    """The name that `text` is read as, if it is read as one name."""
    match = _TOKEN.fullmatch(text)
    return _plain(text) if match and match.lastgroup == "name" else None


def _plain(text: str) -> str:
    return _SPELLINGS.get(text, text.translate(_PLAIN))


def _tokens(match: re.Match[str]) -> Iterator[Token]:
    kind, text, span = match.lastgroup, _plain(match[match.lastgroup or 0]), match.span()
    if kind == "euler":  # a bare e may be a parameter
        yield from (Token(token.kind, token.text, *span) for token in tokenise("(exp(1))"))
    elif kind == "raised":
        yield Token("^", "²", *span)
        if text.startswith("-"):
            yield Token("-", "⁻", *span)
        yield Token("number", text.lstrip("+-"), *span)
    elif kind == "number" or (kind == "name" and text.isidentifier()):
        yield Token(kind, text, *span)
    elif text in "+-*/^(),=":
        yield Token(text, match.group(), *span)
    else:
        message = f"“{match.group()}” has no meaning in a formula.{_ADVICE.get(text, '')}"
        raise FormulaError(message, *span)
