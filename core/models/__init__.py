"""A model is a function, a likelihood and a penalty."""

from core.errors import FitError
from core.models.correlated import Correlated
from core.models.huber import Huber
from core.models.likelihood import Likelihood, Residuals
from core.models.model import LAMBDA, Model
from core.models.normal import Auto, Normal
from core.models.penalties import MOST_LAMBDA, PENALTIES, Lasso, Ridge
from core.models.weighted import Counts, Proportional, Varying
lazy from core.models.bernoulli import Bernoulli
lazy from core.models.orthogonal import Orthogonal

__all__ = [
    "LAMBDA", "MOST_LAMBDA", "NOISES", "PENALTIES", "Auto", "Bernoulli", "Correlated", "Huber",
    "Lasso", "Likelihood", "Model", "Normal", "Residuals", "Ridge", "check_noise",
    "likelihood_for", "noises_for",
]  # fmt: skip

NOISES: dict[str, type[Normal]] = {
    kind.name: kind for kind in (Auto, Normal, Proportional, Counts, Varying, Correlated, Huber)
}
_REFUSALS = ("The", "Error bars set the weights. With them, the", "With error bars in x, the")


def noises_for(bars: int) -> list[str]:
    """The kinds of noise that go with no error bars (0), those in y (1), or those in x too (2)."""
    if bars > 1:
        return [Auto.name, Normal.name]
    return [name for name, kind in NOISES.items() if kind.takes_error_bars or not bars]


def check_noise(noise: str, bars: int) -> None:
    if noise not in noises_for(bars):
        raise FitError(f"{_REFUSALS[bars]} noise is one of: {', '.join(noises_for(bars))}.")


def likelihood_for(classes: bool, noise: str, bars: int, absolute: bool) -> Likelihood:
    """Error bars take the place of a noise that does not go with them."""
    if classes:
        return Bernoulli()
    if bars > 1:
        return Orthogonal(True, absolute)
    kind = NOISES[noise] if noise in noises_for(bars) else Auto
    return kind(bars > 0, absolute)
