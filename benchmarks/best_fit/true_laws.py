"""True laws, with the ranges of their constants and the x that an experimenter would choose."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy import cos, cosh, exp, expm1, log, pi, sin, sqrt, tanh
from scipy.special import erf, j1, lambertw

from core.numerics.arrays import Floats

Span = tuple[float, float]


def doses(low: float, high: float, count: int) -> Floats:
    """A zero dose, then a logarithmic series."""
    return np.append(0.0, np.geomspace(low, high, count - 1))


class Law(NamedTuple):
    name: str
    curve: Callable[..., Floats]  # of x and the constants
    constants: list[Span]
    span: Span
    spacing: Callable[[float, float, int], Floats] = np.linspace
    limit: float = np.inf  # no extrapolation is judged past this x, near which the law ends


def _fano(x: Floats, a: float, q: float, x0: float, g: float, c: float) -> Floats:
    u = (x - x0) / g
    return a * (q + u) ** 2 / (1 + u**2) + c


A = (0.5, 2)  # an amplitude
C = (-0.5, 1)  # a baseline
LOG = np.geomspace

# fmt: off
# The search knows these, by these names.
LISTED = [
    Law("Exponential decay", lambda x, a, tau, c: a * exp(-x / tau) + c,
        [A, (1.5, 3.5), C], (0, 10)),
    Law("Double exponential decay", lambda x, a, s, b, t: a * exp(-x / s) + b * exp(-x / t),
        [(1, 2), (0.3, 0.6), (0.7, 1.5), (3, 5)], (0, 10)),
    Law("Stretched exponential", lambda x, a, tau, beta: a * exp(-((x / tau) ** beta)),
        [A, (1, 2.5), (0.45, 0.75)], (0, 10)),
    Law("Second-order decay", lambda x, a, k: a / (1 + k * x), [A, (0.4, 1.5)], (0, 10)),
    Law("Exponential growth", lambda x, a, k, c: a * exp(k * x) + c,
        [A, (0.2, 0.45), (-2, 6)], (0, 10)),
    Law("Growth to a plateau", lambda x, a, tau: -a * expm1(-x / tau), [A, (1.5, 4)], (0, 10)),
    Law("Logistic", lambda x, a, k, x0: a / (1 + exp(-k * (x - x0))),
        [A, (0.8, 1.8), (4, 6)], (0, 10)),
    Law("Gompertz", lambda x, a, k, x0: a * exp(-exp(-k * (x - x0))),
        [A, (0.5, 1.2), (2.5, 4.5)], (0, 10)),
    Law("Weibull growth", lambda x, a, scale, shape: -a * expm1(-((x / scale) ** shape)),
        [A, (3.5, 6), (1.6, 4)], (0, 10)),
    Law("Chapman–Richards", lambda x, a, k, p: a * (-expm1(-k * x)) ** p,
        [A, (0.35, 0.7), (2, 4)], (0, 10)),
    Law("Error function", lambda x, a, x0, w, c: a * erf((x - x0) / w) + c,
        [A, (4, 6), (1, 2.5), C], (0, 10)),
    Law("Michaelis–Menten", lambda x, v, k: v * x / (k + x), [A, (0.7, 2.5)], (0.1, 10)),
    Law("Hill", lambda x, v, k, n: v * x**n / (k**n + x**n),
        [A, (0.5, 2), (1.6, 3.5)], (0.05, 20), LOG),
    Law("Substrate inhibition", lambda x, v, km, ki: v * x / (km + x + x**2 / ki),
        [A, (0.5, 1.5), (4, 15)], (0.05, 50), LOG),
    Law("Binding with a nonspecific part", lambda x, b, kd, ns: b * x / (kd + x) + ns * x,
        [(1, 2), (0.3, 1), (0.03, 0.08)], (0.03, 15), LOG),
    Law("Dose–response", lambda x, low, top, k, n: low + (top - low) / (1 + (x / k) ** n),
        [(0.05, 0.3), (1, 2), (0.3, 3), (0.8, 2.5)], (0.01, 100), doses),
    Law("Hyperbolic tangent", lambda x, a, x0: a * tanh(x / x0), [A, (2, 5)], (-10, 10)),
    Law("Power law", lambda x, a, b: a * x**b, [A, (0.3, 2.8)], (0.2, 10)),
    Law("Power law with a cutoff", lambda x, a, b, xc: a * x**b * exp(-x / xc),
        [A, (-0.8, -0.3), (3, 8)], (0.1, 20), LOG),
    Law("Logarithm", lambda x, a, c: a * log(x) + c, [A, (-2, 4)], (0.2, 10)),
    Law("Reciprocal", lambda x, a, c: a / x + c, [A, C], (0.5, 10)),
    Law("Curie–Weiss", lambda x, c, theta: c / (x - theta), [A, (30, 70)], (90, 300)),
    Law("Critical power law", lambda x, a, xc, beta: a * (xc - x) ** beta,
        [A, (1, 1.02), (0.3, 0.5)], (0.4, 0.96), limit=0.98),
    Law("Arrhenius", lambda x, a, energy: a * exp(-energy / (8.314462618 * x)),
        [(1e6, 1e7), (3e4, 6e4)], (290, 360)),
    Law("Antoine", lambda x, a, b, c: exp(a - b / (x + c)),
        [(15, 17), (2700, 3900), (215, 240)], (5, 100)),
    Law("Absorption and elimination", lambda x, a, ke, ka: a * (exp(-ke * x) - exp(-ka * x)),
        [A, (0.08, 0.25), (0.7, 1.8)], (0, 24)),
    Law("Gaussian peak", lambda x, a, x0, s, c: a * exp(-0.5 * ((x - x0) / s) ** 2) + c,
        [A, (4, 6), (0.5, 1.3), C], (0, 10)),
    Law("Lorentzian peak", lambda x, a, x0, g, c: a / (1 + ((x - x0) / g) ** 2) + c,
        [A, (4, 6), (0.4, 1.1), C], (0, 10)),
    Law("Log-normal peak", lambda x, a, x0, s: a * exp(-0.5 * (log(x / x0) / s) ** 2),
        [A, (1.8, 3.2), (0.35, 0.65)], (0.1, 10)),
    Law("Sine wave", lambda x, a, w, p, c: a * sin(w * x + p) + c,
        [A, (1.2, 3.5), (0, 2 * pi), C], (0, 10)),
    Law("Damped sine", lambda x, a, tau, w, p, c: a * exp(-x / tau) * sin(w * x + p) + c,
        [A, (2.5, 6), (1.8, 4), (0, 2 * pi), C], (0, 10)),
    Law("Driven oscillator", lambda x, a, x0, g: a / sqrt((x0**2 - x**2) ** 2 + (g * x) ** 2),
        [A, (4, 6), (0.6, 1.8)], (0.5, 10)),
    Law("Low-pass filter", lambda x, a, fc: a / sqrt(1 + (x / fc) ** 2),
        [A, (0.5, 3)], (0.03, 50), LOG),
    Law("Fano resonance", _fano, [A, (0.7, 2.5), (4, 6), (0.4, 0.9), (0, 1)], (0, 10)),
    Law("Single-slit diffraction", lambda x, a, x0, w: a * np.sinc((x - x0) / w) ** 2,
        [A, (-0.5, 0.5), (1.4, 2.4)], (-5, 5)),
    Law("Planck (wavelength)", lambda x, a, b: a / (x**5 * expm1(b / x)),
        [A, (2.4, 4.5)], (0.2, 3)),
    Law("Maxwell–Boltzmann", lambda x, a, s: a * x**2 * exp(-(x**2) / (2 * s**2)),
        [A, (1.8, 3)], (0, 10)),
    Law("Lennard-Jones", lambda x, e, s: 4 * e * ((s / x) ** 12 - (s / x) ** 6),
        [A, (0.99, 1.03)], (0.97, 2.5)),
    Law("Morse potential", lambda x, d, a, x0: d * expm1(-a * (x - x0)) ** 2,
        [A, (1.4, 2), (0.95, 1.1)], (0.6, 3.5)),
    Law("Catenary", lambda x, a, x0, w, c: a * cosh((x - x0) / w) + c,
        [A, (4, 6), (1.6, 3), C], (0, 10)),
    Law("Van Deemter", lambda x, a, b, c: a + b / x + c * x, [A, (1, 3), (0.2, 0.6)], (0.4, 10)),
    Law("Cauchy dispersion", lambda x, a, b: a + b / x**2,
        [(1.45, 1.75), (0.003, 0.014)], (0.38, 0.9)),
]

# The search has none of these.
UNLISTED = [
    Law("Einstein heat capacity", lambda x, a, t: a * (t / (2 * x * np.sinh(t / (2 * x)))) ** 2,
        [A, (150, 350)], (15, 400)),
    Law("Schottky anomaly", lambda x, a, t: a * (t / (2 * x * cosh(t / (2 * x)))) ** 2,
        [A, (3, 6)], (0.3, 10)),
    Law("Sutherland viscosity", lambda x, a, s: a * x**1.5 / (x + s), [A, (80, 250)], (100, 1200)),
    Law("Hall–Petch", lambda x, s, k: s + k / sqrt(x), [A, (2, 6)], (1, 100), LOG),
    Law("Herschel–Bulkley", lambda x, t, k, n: t + k * x**n,
        [(2, 6), A, (0.35, 0.7)], (0.1, 100), LOG),
    Law("Carreau viscosity", lambda x, a, t, n: a * (1 + (t * x) ** 2) ** ((n - 1) / 2),
        [A, (0.5, 3), (0.25, 0.6)], (0.01, 100), LOG),
    Law("BET isotherm", lambda x, v, c, p: v * c * x / ((p - x) * (1 + (c - 1) * x / p)),
        [A, (30, 150), (1, 1.05)], (0.01, 0.7)),
    Law("Worm-like chain", lambda x, a, n: a * (0.25 / (1 - x / n) ** 2 - 0.25 + x / n),
        [A, (1, 1.05)], (0.02, 0.85), limit=0.9),
    Law("Davies activity", lambda x, a, b, c: a * (c * x - sqrt(x) / (1 + b * sqrt(x))),
        [A, (0.9, 1.4), (0.2, 0.3)], (0.002, 0.7)),
    Law("Varshni band gap", lambda x, e, a, b: e - a * x**2 / (x + b),
        [(1, 1.6), (4e-4, 6e-4), (200, 600)], (5, 400)),
    Law("Airy pattern", lambda x, a, w: a * (2 * j1(x / w) * w / x) ** 2,
        [A, (0.8, 1.3)], (0.05, 10)),
    Law("Fabry–Pérot transmission", lambda x, a, f, k, p: a / (1 + f * sin(k * x + p) ** 2),
        [A, (3, 10), (0.7, 1.1), (0, pi)], (0, 10)),
    Law("Gaussian beam width", lambda x, w, x0, z: w * sqrt(1 + ((x - x0) / z) ** 2),
        [A, (4, 6), (0.8, 2)], (0, 10)),
    Law("Field on a loop's axis", lambda x, a, x0, r: a / (1 + ((x - x0) / r) ** 2) ** 1.5,
        [A, (-0.5, 0.5), (1, 2)], (-5, 5)),
    Law("Fall with quadratic drag", lambda x, a, t: a * log(cosh(x / t)), [A, (2, 5)], (0, 10)),
    Law("Cantilever under an even load", lambda x, a, n: a * x**2 * (6 * n**2 - 4 * n * x + x**2),
        [A, (1, 1.1)], (0, 0.75)),
    Law("Paschen breakdown", lambda x, b, c: b * x / (log(x) + c), [A, (0.9, 1.2)], (0.5, 20), LOG),
    Law("Fowler–Nordheim emission", lambda x, a, b: a * x**2 * exp(-b / x), [A, (15, 35)], (3, 10)),
    Law("Tight binding",
        lambda x, a, p, k: a * (p + x + k - sqrt((p + x + k) ** 2 - 4 * p * x)) / (2 * p),
        [A, (2.5, 5), (0.05, 0.4)], (0, 10)),
    Law("Integrated Michaelis–Menten",
        lambda x, s, k, v: k * lambertw(s / k * exp((s - v * x) / k)).real,
        [(4, 6), (0.7, 2), (0.9, 1.4)], (0, 10)),
    Law("Van Genuchten retention", lambda x, r, a, k, n: r + a * (1 + (k * x) ** n) ** (1 / n - 1),
        [(0.03, 0.1), (0.3, 0.4), (0.01, 0.08), (1.4, 2.6)], (1, 15_000), LOG),
    Law("Fluorescence correlation", lambda x, a, t, s: a / ((1 + x / t) * sqrt(1 + x / (s**2 * t))),
        [A, (0.3, 3), (3, 6)], (0.003, 300), LOG),
    Law("Brière development rate", lambda x, a, low, high: a * x * (x - low) * sqrt(high - x),
        [A, (7, 11), (37, 38)], (12, 35.5), limit=36.3),
    Law("Magic formula of a tyre",
        lambda x, d, c, b: d * sin(c * np.arctan(b * x)), [A, (1.4, 1.9), (6, 12)], (0, 0.8)),
    Law("Kepler orbit", lambda x, p, e, x0: p / (1 + e * cos(x - x0)),
        [A, (0.3, 0.7), (-1, 1)], (0, 2 * pi)),
    Law("Heat capacity of a cold metal", lambda x, g, b: g * x + b * x**3,
        [A, (0.03, 0.1)], (0.5, 8)),
]
# fmt: on
