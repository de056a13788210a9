"""Parse a formula in ordinary mathematical notation.

The tokens are checked and implicit products inserted. `ast` then resolves precedence on a
skeleton of placeholders, which holds none of the typed text and is never executed.
"""

import ast
import re
from functools import cache
from itertools import pairwise
from typing import NamedTuple
lazy from difflib import get_close_matches

import numpy as np

from core.formula.peaks import PEAK_SHAPES
from core.formula.tree import (
    Binary,
    Call,
    Expression,
    Name,
    Negate,
    Number,
    Operator,
    names_in,
    substitute,
)
lazy from core.formula.evaluation import FUNCTIONS, evaluate
lazy from core.formula.tokens import FormulaError, Token, tokenise

MOST_LEVELS = 50

_SYNONYMS = {"ln": "log", "power": "pow", "fabs": "abs", "minimum": "min", "maximum": "max"}
_SYNONYMS |= {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh")}
_TWO_ARGUMENTS = ("min", "max", "fmod", "pow")
# These may also be parameters, as in min + (max - min)/(1 + x/k).
_ALSO_NAMES = ("min", "max", "minimum", "maximum", "fmod", "step", "pow", "power", *PEAK_SHAPES)
_FACTOR_NAME = re.compile(r"pi|\w[0-9]*|\w_\w+")  # before a bracket, others look like functions
_OPERAND_ENDS = ("number", "name", ")")
_SKELETON = {"number": "_", "name": "_", "call": "_", "^": "**", "implicit": "@", "group": "_("}
_OPERATORS: dict[type[ast.AST], Operator] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.MatMult: "*",
    ast.Div: "/",
    ast.Pow: "^",
}


class Term(NamedTuple):
    text: str
    expression: Expression


def parse_formula(text: str, limited: bool = True) -> Expression:
    """One formula, with an optional leading `y =` or `f(x) =`; `limited` caps its length."""
    first, *others = _parse(text, limited)
    if others:
        comma = len(text[: others[0][0]].rstrip()) - 1
        message = "This must be one formula, with no comma; decimals take a point."
        raise FormulaError(message, comma, comma + 1)
    return first[2]


_definition = cache(parse_formula)


def parse_terms(text: str) -> list[Term]:
    """Formulas separated by commas."""
    return [Term(" ".join(text[start:end].split()), tree) for start, end, tree in _parse(text)]


def declared_inputs(text: str) -> list[str]:
    """The t of a leading `f(t) =`."""
    return [token.text for token in _sides(tokenise(text))[0][2:] if token.kind == "name"]


def declared_result(text: str) -> str | None:
    """The V of a leading `V =` or `V(t) =`. The f of `f(t) =` is only a placeholder."""
    left = _sides(tokenise(text))[0]
    return left[0].text if left and not (left[0].text == "f" and left[1:]) else None


def _parse(text: str, limited: bool = True) -> list[tuple[int, int, Expression]]:
    tokens = _completed(_sides(tokenise(text, limited))[1])
    _check_brackets(tokens)
    # One token a line, so that a node's line number leads back to its token.
    skeleton = "[" + "\n".join(_SKELETON.get(token.kind, token.kind) for token in tokens) + "]"
    try:
        root = ast.parse(skeleton, mode="eval").body
    except RecursionError:
        raise FormulaError("The formula has too many parts.", 0, len(text)) from None
    assert isinstance(root, ast.List)
    builder = _Builder(tokens)
    return [(*builder.span(item), builder.build(item)) for item in root.elts]


def _sides(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    kinds = [token.kind for token in tokens]
    if "=" not in kinds:
        return [], tokens
    left, right = tokens[: kinds.index("=")], tokens[kinds.index("=") + 1 :]
    shape = "".join(token.kind for token in left)
    if left and (
        not re.fullmatch(r"name(\(name(,name)*\))?", shape) or (left[1:] and _function(left[0]))
    ):
        message = "Only a name, such as y or f(x), can stand before “=”."
        raise FormulaError(message, left[0].start, left[-1].end)
    if not right:
        raise tokens[-1].error("A formula is missing after “=”.")
    return left, right


def _function(token: Token) -> str | None:
    name = _SYNONYMS.get(token.text.lower(), token.text.lower())
    return name if name in (*FUNCTIONS, *PEAK_SHAPES, "pow") else None


def _completed(tokens: list[Token]) -> list[Token]:
    """Mark calls and groups, insert implicit products, and check that operators have operands."""
    if tokens and tokens[-1].kind == ",":
        tokens = tokens[:-1]
    if not tokens:
        raise FormulaError("The formula is empty.")
    done: list[Token] = []
    for token, following in pairwise([*tokens, tokens[-1]._replace(kind="end")]):
        previous = done[-1].kind if done else ","
        if token.kind == "=":
            raise token.error("A formula can have only one “=”.")
        if token.kind == "name":
            token = _name_or_call(token, following)
        elif token.kind == "(" and previous != "call":
            token = token._replace(kind="group")
        if previous not in _OPERAND_ENDS:
            if token.kind in ("*", "/", "^", ")", ","):
                raise token.error(f"A number or a name is missing before “{token.text}”.")
        elif token.kind == "number":
            raise token.error(f"An operator, such as *, is missing before {token.text}.")
        elif token.kind in ("name", "call", "group"):
            done.append(token._replace(kind="implicit"))
        done.append(token)
    if done[-1].kind not in _OPERAND_ENDS:
        raise done[-1].error(f"A number or a name is missing after “{done[-1].text}”.")
    return done


def _name_or_call(token: Token, following: Token) -> Token:
    name = token.text
    if following.kind != "(":
        if _function(token) and name.islower() and name not in _ALSO_NAMES:
            raise token.error(f"{name} needs brackets, as in {name}(x).")
    elif function := _function(token):
        return token._replace(kind="call", text=function)
    elif following.start == token.end and not _FACTOR_NAME.fullmatch(name):
        near = get_close_matches(name, [*FUNCTIONS, *PEAK_SHAPES], 1, 0.65)
        guess = f" Did you mean {near[0]}?" if near else ""
        raise token.error(
            f"There is no function called {name}.{guess} To multiply, write {name}*(…)."
        )
    return token


def _check_brackets(tokens: list[Token]) -> None:
    """Check that brackets match, and limit the depth, to which powers and runs of signs add."""
    opened: list[tuple[Token, int]] = []
    level, previous = 0, ","
    for token in tokens:
        if token.kind in ("(", "group"):
            level += 1
            opened.append((token, level))
        elif token.kind == ")":
            if not opened:
                raise token.error("This bracket was never opened.")
            bracket, inside = opened.pop()
            if bracket.text + token.text not in ("()", "[]", "{}"):
                raise token.error(f"“{token.text}” does not match “{bracket.text}”.")
            level = inside - 1
        elif token.kind == "^" or (token.kind in "+-" and previous in "+-"):
            level += 1
        elif previous in _OPERAND_ENDS:
            level = opened[-1][1] if opened else 0
        if level > MOST_LEVELS:
            raise token.error(
                f"The formula is nested too deeply; the limit is {MOST_LEVELS} levels."
            )
        previous = token.kind
    if opened:
        raise opened[-1][0].error("This bracket is never closed.")


class _Builder:
    """Converts the skeleton's `ast` nodes into an expression tree."""

    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._built: dict[ast.AST, Expression] = {}
        self._varying: set[ast.AST] = set()

    def span(self, node: ast.expr) -> tuple[int, int]:
        return self._token(node).start, self._tokens[(node.end_lineno or node.lineno) - 1].end

    def build(self, root: ast.expr) -> Expression:
        nodes = [node for node in ast.walk(root) if isinstance(node, ast.expr)]
        for node in reversed(nodes):
            built = self._built[node] = self._convert(node)
            if isinstance(built, Name) or self._varying.intersection(ast.iter_child_nodes(node)):
                self._varying.add(node)
            elif not np.isfinite(value := evaluate(built, {})):
                problem = "has no value" if np.isnan(value) else "is infinite, or too large"
                raise FormulaError(f"This part of the formula {problem}.", *self.span(node))
        return self._built[root]

    def _token(self, node: ast.expr) -> Token:
        return self._tokens[node.lineno - 1]

    def _convert(self, node: ast.expr) -> Expression:
        token = self._token(node)
        match node:
            case ast.Name() if token.kind == "name":
                return Name(token.text, token.start, token.end)
            case ast.Name():  # a number, or the stand-in that a bracket is called on
                return Number(float(token.text) if token.kind == "number" else 0.0)
            case ast.UnaryOp(op=sign, operand=operand):
                inner = self._built[operand]
                return Negate(inner) if isinstance(sign, ast.USub) else inner
            case ast.BinOp(left=left, op=operator, right=right):
                if isinstance(operator, ast.MatMult):
                    self._refuse_ambiguity(node)
                return _binary(_OPERATORS[type(operator)], self._built[left], self._built[right])
            case ast.Call(args=arguments):
                return self._call(node, [self._built[argument] for argument in arguments])
        raise FormulaError("This is not part of a formula.", *self.span(node))

    def _call(self, node: ast.Call, arguments: list[Expression]) -> Expression:
        token = self._token(node)
        if token.kind == "call" and token.text in PEAK_SHAPES:
            names, definition = PEAK_SHAPES[token.text]
            if len(arguments) != len(names):
                message = f"Write it as {token.text}({', '.join(names)})."
                raise FormulaError(message, *self.span(node))
            return substitute(_definition(definition), dict(zip(names, arguments, strict=True)))
        wanted = 2 if token.text in _TWO_ARGUMENTS else 1
        if len(arguments) != wanted:
            subject = "A bracket" if token.kind == "group" else token.text
            takes = "two values" if wanted == 2 else "one value (decimals take a point)"
            raise FormulaError(f"{subject} takes {takes}.", *self.span(node))
        if token.kind == "group":
            return arguments[0]
        return _binary("^", *arguments) if token.text == "pow" else Call(token.text, (*arguments,))

    def _refuse_ambiguity(self, product: ast.BinOp) -> None:
        """Reject 1/2x and e^2x, whose precedence people read in different ways."""
        before, after = product.left, self._token(product.right)
        if isinstance(before, ast.BinOp) and isinstance(before.op, ast.Div):
            message = "Add brackets or a *: a/bc could mean a/(b*c) or (a/b)*c."
            raise FormulaError(message, self.span(before.right)[0], self.span(product)[1])
        if isinstance(before, ast.BinOp) and isinstance(before.op, ast.Mult | ast.MatMult):
            before = before.right
        while isinstance(before, ast.UnaryOp):
            before = before.operand
        if isinstance(before, ast.BinOp) and after.kind == "name":
            start, end = self.span(before.right)
            bracketed = isinstance(before.right, ast.Call)
            raised = self._tokens[before.right.lineno - 2].text == "²"
            close = end == after.start or self._built[before.left] == Name("e")
            if close and not bracketed and not raised:
                message = "Add brackets or a *: a^bc could mean a^(b*c) or (a^b)*c."
                raise FormulaError(message, start, after.end)


def _binary(operator: Operator, left: Expression, right: Expression) -> Expression:
    """In e^x, e is Euler's number. Anywhere else, e^2 included, it may be a parameter."""
    if operator == "^" and left == Name("e") and names_in(right):
        return Call("exp", (right,))
    return Binary(operator, left, right)
