"""The tree of a formula, and ways to walk it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Operator = Literal["+", "-", "*", "/", "^"]


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class Name:
    """An input, a parameter or a constant. `start` and `end` are its place in the typed text."""

    name: str
    start: int = field(default=0, compare=False, repr=False)
    end: int = field(default=0, compare=False, repr=False)


@dataclass(frozen=True)
class Negate:
    operand: Expression


@dataclass(frozen=True)
class Binary:
    operator: Operator
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple[Expression, ...]


Expression = Number | Name | Negate | Binary | Call

ZERO, ONE = Number(0.0), Number(1.0)


def children(node: Expression) -> tuple[Expression, ...]:
    if isinstance(node, Binary):
        return node.left, node.right
    if isinstance(node, Negate):
        return (node.operand,)
    return node.arguments if isinstance(node, Call) else ()


def with_children(node: Expression, new: Sequence[Expression]) -> Expression:
    if isinstance(node, Binary):
        return Binary(node.operator, *new)
    if isinstance(node, Negate):
        return Negate(*new)
    return Call(node.function, tuple(new)) if isinstance(node, Call) else node


def walk(root: Expression) -> Iterator[Expression]:
    """Each node once, from the left, after its children.

    A long sum is a tree too deep for recursion, so this keeps a stack of its own.
    """
    pending, seen = [(root, False)], set()
    while pending:
        node, opened = pending.pop()
        if opened:
            yield node
        elif id(node) not in seen:
            seen.add(id(node))
            pending.append((node, True))
            pending.extend((child, False) for child in reversed(children(node)))


def fold[Result](root: Expression, combine: Callable[[Expression, list[Result]], Result]) -> Result:
    """Reduce the tree bottom-up: `combine` gets each node with its children's results."""
    results: dict[int, Result] = {}
    for node in walk(root):
        results[id(node)] = combine(node, [results[id(child)] for child in children(node)])
    return results[id(root)]


def names_in(root: Expression) -> dict[str, Name]:
    """Every name but pi, in order of appearance, with its first occurrence."""
    found: dict[str, Name] = {}
    for node in walk(root):
        if isinstance(node, Name) and node.name != "pi":
            found.setdefault(node.name, node)
    return found


def substitute(root: Expression, replacements: Mapping[str, Expression]) -> Expression:
    def replaced(node: Expression, new: list[Expression]) -> Expression:
        if isinstance(node, Name):
            return replacements.get(node.name, node)
        return with_children(node, new)

    return fold(root, replaced)


def summands(root: Expression) -> list[tuple[int, Expression]]:
    """The terms that add up to `root`, each with its sign."""
    return _chain(root, "+", "-")


def factors(root: Expression) -> list[tuple[int, Expression]]:
    """The factors that multiply to `root`, each with its power, 1 or −1."""
    return _chain(root, "*", "/")


def _chain(root: Expression, direct: Operator, inverse: Operator) -> list[tuple[int, Expression]]:
    found: list[tuple[int, Expression]] = []
    pending = [(1, root)]
    while pending:
        sign, node = pending.pop()
        if isinstance(node, Binary) and node.operator in (direct, inverse):
            pending.append((sign if node.operator == direct else -sign, node.right))
            pending.append((sign, node.left))
        elif isinstance(node, Negate) and inverse == "-":
            pending.append((-sign, node.operand))
        elif isinstance(node, Negate):
            pending += [(sign, node.operand), (1, Number(-1.0))]
        else:
            found.append((sign, node))
    return found
