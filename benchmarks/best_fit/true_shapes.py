"""True curves on 0 ≤ x ≤ 1."""

from collections.abc import Callable

import numpy as np

from core.numerics.arrays import Floats

Shape = Callable[[Floats], Floats]


def _bump(x: Floats, centre: float, width: float) -> Floats:
    return np.asarray(np.exp(-0.5 * ((x - centre) / width) ** 2))


# The search's settings were chosen on these.
TUNING: dict[str, Shape] = {
    "line": lambda x: 2 * x + 1,
    "parabola": lambda x: (x - 0.35) ** 2,
    "cubic": lambda x: (x - 0.1) * (x - 0.55) * (x - 0.85),
    "sine": lambda x: np.sin(2 * np.pi * x),
    "fast sine": lambda x: np.sin(27 * x + 1),
    "decay": lambda x: np.exp(-5 * x),
    "growth": lambda x: np.exp(3 * x),
    "logarithm": lambda x: np.log(x + 0.03),
    "square root": np.sqrt,
    "logistic": lambda x: 1 / (1 + np.exp(-18 * (x - 0.43))),
    "peak": lambda x: _bump(x, 0.58, 0.08),
    "two peaks": lambda x: _bump(x, 0.27, 0.05) + 0.6 * _bump(x, 0.68, 0.11),
    "Runge": lambda x: 1 / (1 + 25 * (2 * x - 1) ** 2),
    "sinc": lambda x: np.sinc(8 * (x - 0.5)),
    "damped wave": lambda x: np.exp(-3 * x) * np.cos(19 * x),
    "chirp": lambda x: np.sin(20 * x**2),
    "Doppler": lambda x: np.sqrt(x * (1 - x)) * np.sin(2.1 * np.pi / (x + 0.25)),
    "vee": lambda x: np.abs(x - 0.41),
    "hinge": lambda x: np.maximum(x - 0.63, 0),
    "step": lambda x: np.where(x > 0.47, 1.0, 0.0),
    "wave on a slope": lambda x: 3 * x + 0.5 * np.sin(17 * x),
    "saturation": lambda x: x / (0.12 + x),
    "pulse": lambda x: x * np.exp(-8 * x),
    "two harmonics": lambda x: np.sin(16 * x) + 0.5 * np.cos(32 * x + 1),
}

# These played no part in choosing them.
HELD_OUT: dict[str, Shape] = {
    "falling line": lambda x: 5 - 0.3 * x,
    "quartic": lambda x: (2 * x - 0.9) ** 4 - (2 * x - 0.9) ** 2,
    "power": lambda x: x**2.5,
    "hyperbola": lambda x: 1 / (x + 0.15),
    "two decays": lambda x: np.exp(-20 * x) + 0.5 * np.exp(-2 * x),
    "Gompertz": lambda x: np.exp(-8 * np.exp(-7 * x)),
    "arctangent": lambda x: np.arctan(25 * (x - 0.62)),
    "Lorentzian": lambda x: 1 / (1 + ((x - 0.36) / 0.06) ** 2),
    "peak on a slope": lambda x: x + _bump(x, 0.71, 0.05),
    "three peaks": lambda x: _bump(x, 0.2, 0.06) + _bump(x, 0.47, 0.04) + _bump(x, 0.8, 0.08) / 2,
    "black body": lambda x: (9 * x + 0.01) ** 3 / np.expm1(9 * x + 0.01),
    "cosine": lambda x: np.cos(11 * x),
    "beats": lambda x: np.sin(19 * x) + np.sin(24 * x),
    "growing wave": lambda x: x * np.sin(15 * x),
    "Forrester": lambda x: (6 * x - 2) ** 2 * np.sin(12 * x - 4),
    "exponential of a sine": lambda x: np.exp(1.5 * np.sin(14 * x)),
    "triangle wave": lambda x: np.arcsin(np.sin(15 * x + 0.4)),
    "ramp": lambda x: np.clip(x, 0.23, 0.69),
    "box": lambda x: np.where(np.abs(x - 0.44) < 0.17, 1.0, 0.0),
    "jump in a wave": lambda x: np.sin(5 * x) + np.where(x > 0.72, 0.8, 0.0),
    "cusp": lambda x: np.sqrt(np.abs(x - 0.56)),
    "arch": lambda x: np.sqrt(1.02 - (2 * x - 1) ** 2),
    "catenary": lambda x: np.cosh(5 * (x - 0.45)),
    "potential well": lambda x: (x + 0.9) ** -12 - 2 * (x + 0.9) ** -6,
}

# The sets below are split alternately. A dilution series spans x from 0.0001 to 1.
DILUTIONS: dict[str, Shape] = {
    "inhibition": lambda x: 1 / (1 + x / 0.02),
    "steep inhibition": lambda x: 0.1 + 1 / (1 + (x / 0.008) ** 2.5),
    "shallow activation": lambda x: 0.2 + x**0.7 / (0.01**0.7 + x**0.7),
    "late activation": lambda x: x**1.3 / (0.2**1.3 + x**1.3),
    "hormesis": lambda x: (1 + 150 * x) / (1 + (x / 0.01) ** 2),
    "bell": lambda x: x / (0.002 + x) / (1 + x / 0.15),
    "two phases": lambda x: 0.5 / (1 + (x / 0.001) ** 1.5) + 0.5 / (1 + (x / 0.15) ** 2),
    "asymmetric rise": lambda x: 1 - (1 + (x / 0.004) ** 2) ** -0.3,
    "survival": lambda x: np.exp(-((x / 0.03) ** 0.8)),
    "logarithmic response": lambda x: np.log1p(x / 0.002),
}

NARROW_PEAKS: dict[str, Shape] = {
    "narrow peak": lambda x: _bump(x, 0.37, 0.012),
    "narrow dip": lambda x: 1 - 0.7 / (1 + ((x - 0.61) / 0.012) ** 2),
    "spike on a decay": lambda x: np.exp(-3 * x) + 0.6 * _bump(x, 0.55, 0.01),
    "spike on a hill": lambda x: _bump(x, 0.45, 0.25) + _bump(x, 0.7, 0.012),
    "doublet": lambda x: _bump(x, 0.46, 0.014) + 0.7 * _bump(x, 0.52, 0.014),
    "shoulder": lambda x: _bump(x, 0.3, 0.015) + 0.4 * _bump(x, 0.345, 0.025),
    "four lines": lambda x: sum(c / (1 + ((x - c) / 0.01) ** 2) for c in (0.3, 0.42, 0.66, 0.87)),
    "five peaks": lambda x: sum((1.2 - c) * _bump(x, c, 0.013) for c in (0.1, 0.3, 0.4, 0.7, 0.8)),
    "tailing peak": lambda x: np.exp(-(x - 0.3) / 0.04 - np.logaddexp(0, -(x - 0.3) / 0.006)),
    "derivative peak": lambda x: (x - 0.53) * _bump(x, 0.53, 0.018),
}

JUMPS: dict[str, Shape] = {
    "jump on a slope": lambda x: x + 0.6 * (x > 0.38),
    "drop on a curve": lambda x: x**2 - 0.5 * (x > 0.66),
    "staircase": lambda x: np.floor(3.7 * x + 0.2),
    "levels": lambda x: 1.0 * (x > 0.21) - 1.6 * (x > 0.52) + 0.9 * (x > 0.8),
    "triggered decay": lambda x: (x > 0.27) * np.exp(-6 * (x - 0.27)),
    "charge and reset": lambda x: (x < 0.69) * -np.expm1(-5 * x),
    "sawtooth": lambda x: (2.6 * x + 0.15) % 1,
    "square wave": lambda x: np.sign(np.sin(14 * x + 0.5)),
}
