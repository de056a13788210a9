"""Samples side by side, so that one numpy call serves them all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.data.points import Sample
from core.numerics.arrays import Floats, Indices

_MOST_CELLS = 16_000  # samples × rows in one call, so that its arrays stay in the cache


@dataclass(frozen=True, eq=False)
class Stack:
    """As `Sample`, with an axis of samples before the rows. Rows of weight 0 pad the shorter."""

    x: Floats
    y: Floats
    weight: Floats
    correlation: Floats | None
    squares: Floats

    @staticmethod
    def of(samples: Sequence[Sample]) -> Stack:
        shape = len(samples), max(len(sample.y) for sample in samples)
        x, y, weight = np.empty((len(samples[0].x), *shape)), np.zeros(shape), np.zeros(shape)
        is_correlated = any(sample.correlation is not None for sample in samples)
        correlation = np.zeros(shape) if is_correlated else None
        for index, sample in enumerate(samples):
            count = len(sample.y)
            x[:, index, :count], x[:, index, count:] = sample.x, sample.x[:, -1:]
            y[index, :count], weight[index, :count] = sample.y, sample.weight
            if correlation is not None and sample.correlation is not None:
                correlation[index, :count] = sample.correlation
        return Stack(x, y, weight, correlation, (weight * y * y).sum(axis=1))

    def __getitem__(self, which: Indices) -> Stack:
        if len(self.y) == 1:  # it broadcasts
            return self
        correlation = None if self.correlation is None else self.correlation[which]
        x, y, weight = self.x[:, which], self.y[which], self.weight[which]
        return Stack(x, y, weight, correlation, self.squares[which])


class Stacks:
    """Samples of any lengths, in a stack for each power of two, so that padding at most doubles."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        lengths = [len(sample.y).bit_length() for sample in samples]
        self._stack_of = np.unique(lengths, return_inverse=True)[1]
        self._place = np.empty(len(samples), dtype=np.intp)
        self._stacks = []
        for index in range(self._stack_of.max() + 1):
            members = np.flatnonzero(self._stack_of == index)
            self._place[members] = np.arange(len(members))
            self._stacks.append(Stack.of([samples[member] for member in members.tolist()]))

    def map(
        self, work: Callable[[Stack, Indices], Sequence[NDArray[Any]]], which: Indices
    ) -> Sequence[NDArray[Any]]:
        """Join the arrays of `work(stack, places)`, where `stack` has samples `which[places]`."""
        pieces, order = [], []
        for index, stack in enumerate(self._stacks):
            own = np.flatnonzero(self._stack_of[which] == index)
            size = max(_MOST_CELLS // stack.y.shape[1], 1)
            for start in range(0, len(own), size):
                order.append(places := own[start : start + size])
                pieces.append(work(stack[self._place[which[places]]], places))
        if len(pieces) == 1:
            return pieces[0]
        back = np.argsort(np.concatenate(order))
        return [np.concatenate(parts)[back] for parts in zip(*pieces, strict=True)]
