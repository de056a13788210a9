"""The split of every set into two halves, and each case's own random numbers."""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np

HALVES = ("tuning", "held-out")
Item = TypeVar("Item")


def half_of[Item](items: Iterable[Item], half: str) -> list[Item]:
    """Every other item; the first is in the tuning half."""
    return list(items)[HALVES.index(half) :: 2]


def seeded(name: str) -> np.random.Generator:
    """Depends on the case's name alone."""
    return np.random.default_rng(list(name.encode()))
