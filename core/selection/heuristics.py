"""Cheap estimates of the period, knot count and width worth trying for one input."""

import numpy as np

from core.data.domain import Domain
from core.data.points import Sample
from core.functions.bases import Gaussian, Sigmoid
from core.numerics.periodogram import OVERSAMPLING, periodogram

_FEWEST_CYCLES = 0.5
_WIDTH_FACTORS = (1.5 ** np.arange(-6.0, 4), 1.5 ** np.linspace(-0.7, 0.7, 29))
_RIDGE = 1e-12  # keeps normal equations solvable; y and the weights are scaled to 1
_TINY_SQUARES = 1e-30  # keeps a sum of squares above zero
_LEAST_GAIN = 1e-18  # ends the iteration on data without noise
_EMPTY_MASS = 1e-15  # stands in for the weight of a piece with no points
_LEAST_SQUARES_OF_U = 1e-13  # less is rounding in the cumulative sums
_EXACT_FIT = 1e-9  # relative RSS below which the fewest pieces win


class Heuristics:
    """Holds the points sorted by u, which is x rescaled to run from 0 to 1."""

    def __init__(self, sample: Sample, domain: Domain) -> None:
        order = np.argsort(sample.x[0], kind="stable")
        self._u = (sample.x[0, order] - domain.low[0]) / domain.length
        self._weight = sample.weight[order] / sample.weight.sum()
        y = sample.y[order] - sample.mean(sample.y)
        self._y = y / (np.abs(y).max() or 1.0)
        self._count, self._domain = sample.count, domain

    def strongest_wave(self, most_cycles: float) -> float | None:
        """Cycles over the data at the periodogram's peak; None if that is its lowest frequency."""
        bins = 2 ** int(np.ceil(np.log2(12 * most_cycles)))
        power = periodogram(self._u, self._y, bins, OVERSAMPLING * bins, most_cycles, self._weight)
        lowest = int(OVERSAMPLING * _FEWEST_CYCLES) - 1
        peak = int(power[lowest:-1].argmax())
        return (lowest + peak) / OVERSAMPLING if peak else None

    def tuned_cycles(self, cycles: float, harmonics: int) -> float:
        """Gauss–Newton steps towards the frequency at which these harmonics fit best."""
        orders, root = np.arange(1, harmonics + 1)[:, None], np.sqrt(self._weight)
        phases, y = 2j * np.pi * orders * (self._u - 0.5), self._y * root
        for _ in range(8):
            waves = np.exp(cycles * phases) * root
            design = np.vstack([waves.real, waves.imag, root])
            solver = np.linalg.solve(design @ design.T + _RIDGE * np.eye(len(design)), design)
            weights = solver @ y
            slope = ((weights[:harmonics] - 1j * weights[harmonics:-1]) @ (phases * waves)).real
            slope -= solver @ slope @ design
            residual = y - weights @ design
            step = float(slope @ residual / (slope @ slope + _TINY_SQUARES))
            cycles = max(cycles + min(max(step, -0.2), 0.2), _FEWEST_CYCLES / 2)
            if step**2 * (slope @ slope) * self._count < 0.5 * (residual @ residual) + _LEAST_GAIN:
                break
        return cycles

    def best_pieces(self, degree: int, most: int, wanted: int) -> list[int]:
        """The `wanted` best numbers of equal pieces, constant or linear, by penalised RSS."""
        u, w, y = self._u, self._weight, self._y
        pieces = np.arange(2, most + 1)
        firsts = np.cumsum(pieces) - pieces
        counts = np.repeat(pieces, pieces)
        starts = np.searchsorted(u, (np.arange(len(counts)) - np.repeat(firsts, pieces)) / counts)
        stops = np.append(starts[1:], 0)
        stops[firsts + pieces - 1] = len(u)
        running = np.zeros((5, len(u) + 1))
        np.cumsum([w, w * y, w * u, w * u * u, w * u * y], axis=1, out=running[:, 1:])
        mass, sum_y, sum_u, sum_uu, sum_uy = running[:, stops] - running[:, starts]
        mass += _EMPTY_MASS
        explained = sum_y**2 / mass
        if degree:
            sum_squares = np.maximum(sum_uu - sum_u**2 / mass, _LEAST_SQUARES_OF_U)
            explained += (sum_uy - sum_u * sum_y / mass) ** 2 / sum_squares
        total = w @ y**2
        floor = _EXACT_FIT * total + _TINY_SQUARES
        rss = np.maximum(total - np.add.reduceat(explained, firsts), floor)
        cost = self._count * np.log(rss) + (degree + 3) * pieces
        return [int(n) for n in pieces[np.argsort(cost, kind="stable")[:wanted]]]

    def best_width(self, family: type[Gaussian | Sigmoid]) -> float:
        """The width at which one function, in the middle of the data, fits best."""
        domain, width = self._domain, 0.1
        for factors in _WIDTH_FACTORS:
            widths = width * factors
            # Stretching x about the middle tries every width in one call.
            x = domain.low[0] + domain.length * (0.5 + (self._u - 0.5) / widths[:, None])
            values = family(1, 1.0).values(x.reshape(1, -1), domain).reshape(x.shape)
            values -= (values @ self._weight)[:, None]
            explained = (values @ (self._weight * self._y)) ** 2
            width = widths[(explained / (values**2 @ self._weight + _RIDGE)).argmax()]
        return float(f"{width:.3g}")
