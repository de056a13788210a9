"""Student's t and Fisher's F distributions, without SciPy."""

import math
from functools import lru_cache

_SERIES_FROM = 2000  # degrees of freedom beyond which the series is exact to rounding
_STEP_TOLERANCE = 1e-13  # in ln t; smaller Newton steps are rounding


@lru_cache(maxsize=256)
def two_sided_quantile(level: float, dof: float) -> float:
    """The t with P(|T| ≤ t) = `level`."""
    z = _normal_quantile(level)
    if dof > _SERIES_FROM:
        return z + _series(z, dof)
    log_t, wanted = math.log(z), math.log((1 - level) / 2)
    for _ in range(100):  # Newton's method on log-log axes, where the tail is nearly straight
        if log_t > 300:
            return math.inf
        tail, slope = _log_tail(math.exp(log_t), dof)
        step = (tail - wanted) / slope
        log_t += step
        if abs(step) < _STEP_TOLERANCE:
            break
    return math.exp(log_t)


def _normal_quantile(level: float) -> float:
    """By Newton's method on ln erfc, which is concave. `statistics` is slow to import."""
    u = math.sqrt(-math.log1p(-level))  # above the root, since erfc u < exp(−u²)
    for _ in range(100):
        tail = math.erfc(u)
        step = math.log(tail / (1 - level)) * tail * math.exp(u * u) * math.sqrt(math.pi) / 2
        u += step
        if abs(step) < _STEP_TOLERANCE:
            break
    return u * math.sqrt(2)


def _series(z: float, dof: float) -> float:
    """The Cornish–Fisher expansion in 1/dof."""
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / dof ** (k + 1) for k, term in enumerate(terms))


def _log_tail(t: float, dof: float) -> tuple[float, float]:
    """ln P(T > t), and its negated derivative with respect to ln t."""
    a, ratio = dof / 2, t * t / dof
    x, rest = 1 / (1 + ratio), ratio / (1 + ratio)
    log_beta = math.lgamma(a) + math.lgamma(0.5) - math.lgamma(a + 0.5)
    log_front = -a * math.log1p(ratio) + math.log(rest) / 2 - log_beta
    if x < (a + 1) / (a + 2.5):
        log_tail = log_front + math.log(_beta_fraction(a, 0.5, x) / (2 * a))
    else:
        log_tail = math.log(0.5 - math.exp(log_front) * _beta_fraction(0.5, a, rest))
    return log_tail, math.exp(log_front - log_tail)


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction of the incomplete beta function, by backward recurrence."""
    value = 1.0
    for k in range(int(25 + 4 * math.sqrt(max(a, b))), 0, -1):
        odd = -(a + k) * (a + b + k) * x / ((a + 2 * k) * (a + 2 * k + 1))
        even = k * (b - k) * x / ((a + 2 * k - 1) * (a + 2 * k))
        value = 1 + even / (1 + odd / value)
    return 1 / (1 - (a + b) * x / (a + 1) / value)


def f_upper_tail(f: float, first: float, second: float) -> float:
    """P(F > f), for Fisher's F with these degrees of freedom."""
    if not 0 < f < math.inf:
        return float(f <= 0)
    a, b, ratio = second / 2, first / 2, f * first / second
    x, rest = 1 / (1 + ratio), ratio / (1 + ratio)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    front = math.exp(-a * math.log1p(ratio) + b * math.log(rest) - log_beta)
    if x < (a + 1) / (a + b + 2):
        return front * _beta_fraction(a, b, x) / a
    return 1 - front * _beta_fraction(b, a, rest) / b
