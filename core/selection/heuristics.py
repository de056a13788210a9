"""Quick looks at one input's data that say which periods and knots are worth a fit."""

import numpy as np

from core.data.domain import Domain
from core.data.points import Sample
from core.functions.bases import Gaussian, Sigmoid

_OVERSAMPLING = 8  # frequencies tried within the width of a peak
_FEWEST_CYCLES = 0.5
_WIDTH_FACTORS = (1.5 ** np.arange(-6.0, 4), 1.5 ** np.linspace(-0.7, 0.7, 29))


class Heuristics:
    """Holds the rows in order of u, which runs from 0 to 1 over the data."""

    def __init__(self, sample: Sample, domain: Domain) -> None:
        order = np.argsort(sample.x[0], kind="stable")
        self._u = (sample.x[0, order] - domain.low[0]) / domain.length
        self._weight = sample.weight[order] / sample.weight.sum()
        y = sample.y[order] - sample.mean(sample.y)
        self._y = y / (np.abs(y).max() or 1.0)
        self._count, self._span = sample.count, domain

    def strongest_wave(self, most_cycles: float) -> float | None:
        """How many cycles the best-fitting sine makes over the data; None if it is no wave."""
        cells = 2 ** int(np.ceil(np.log2(12 * most_cycles)))
        cell = np.rint(self._u * cells).astype(int)
        masses = [np.bincount(cell, w, cells + 1) for w in (self._weight, self._weight * self._y)]
        window, signal = np.fft.rfft(masses, _OVERSAMPLING * cells)
        k = np.arange(int(_OVERSAMPLING * _FEWEST_CYCLES) - 1, int(_OVERSAMPLING * most_cycles))
        # The least-squares fit of a constant, a sine and a cosine, in complex form.
        spread, skew, signal = 1 - abs(window[k]) ** 2, window[2 * k] - window[k] ** 2, signal[k]
        explained = spread * abs(signal) ** 2 - (skew.conj() * signal**2).real
        best = (explained / (spread**2 - abs(skew) ** 2 + 1e-6)).argmax()
        return float(k[best] / _OVERSAMPLING) if best else None

    def tuned_cycles(self, cycles: float, harmonics: int) -> float:
        """Gauss–Newton steps towards the frequency at which these harmonics fit best."""
        orders, root = np.arange(1, harmonics + 1)[:, None], np.sqrt(self._weight)
        phases, y = 2j * np.pi * orders * (self._u - 0.5), self._y * root
        for _ in range(8):
            waves = np.exp(cycles * phases) * root
            design = np.vstack([waves.real, waves.imag, root])
            solver = np.linalg.solve(design @ design.T + 1e-12 * np.eye(len(design)), design)
            weights = solver @ y
            drift = ((weights[:harmonics] - 1j * weights[harmonics:-1]) @ (phases * waves)).real
            drift -= solver @ drift @ design
            residual = y - weights @ design
            step = float(drift @ residual / (drift @ drift + 1e-30))
            cycles = max(cycles + min(max(step, -0.2), 0.2), _FEWEST_CYCLES / 2)
            if step**2 * (drift @ drift) * self._count < 0.5 * (residual @ residual) + 1e-18:
                break
        return cycles

    def best_pieces(self, degree: int, most: int, wanted: int) -> list[int]:
        """The numbers of equal pieces, flat or straight, that best meet the data's breaks."""
        u, w, y = self._u, self._weight, self._y
        pieces = np.arange(2, most + 1)
        firsts = np.cumsum(pieces) - pieces
        of = np.repeat(pieces, pieces)
        starts = np.searchsorted(u, (np.arange(len(of)) - np.repeat(firsts, pieces)) / of)
        stops = np.append(starts[1:], 0)
        stops[firsts + pieces - 1] = len(u)
        running = np.zeros((5, len(u) + 1))
        np.cumsum([w, w * y, w * u, w * u * u, w * u * y], axis=1, out=running[:, 1:])
        mass, sum_y, sum_u, sum_uu, sum_uy = running[:, stops] - running[:, starts]
        mass += 1e-15
        explained = sum_y**2 / mass
        if degree:
            spread = np.maximum(sum_uu - sum_u**2 / mass, 1e-13)
            explained += (sum_uy - sum_u * sum_y / mass) ** 2 / spread
        total = w @ y**2
        rss = np.maximum(total - np.add.reduceat(explained, firsts), 1e-9 * total + 1e-30)
        cost = self._count * np.log(rss) + (degree + 3) * pieces
        return [int(n) for n in pieces[np.argsort(cost, kind="stable")[:wanted]]]

    def best_width(self, family: type[Gaussian | Sigmoid]) -> float:
        """The width at which one function, in the middle of the data, fits best."""
        domain, width = self._span, 0.1
        for factors in _WIDTH_FACTORS:
            widths = width * factors
            # Stretching x about the middle tries every width in one call.
            x = domain.low[0] + domain.length * (0.5 + (self._u - 0.5) / widths[:, None])
            values = family(1, 1.0).values(x.reshape(1, -1), domain).reshape(x.shape)
            values -= (values @ self._weight)[:, None]
            explained = (values @ (self._weight * self._y)) ** 2
            width = widths[(explained / (values**2 @ self._weight + 1e-12)).argmax()]
        return float(f"{width:.3g}")
