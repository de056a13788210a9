"""The settings of the model, as a project keeps them."""

from dataclasses import dataclass

from core.functions.bases import FAMILIES, Basis
from core.functions.equation import Equation
from core.functions.function import Function
from core.models import Normal
from core.models.penalties import Ridge

FUNCTION_TYPES: dict[str, type[Function]] = {**FAMILIES, Equation.name: Equation}


@dataclass(frozen=True)
class ModelSpec:
    """The function and λ, which are remembered for each family."""

    function: Function
    lam: float | None = 0.0  # None is automatic
    noise: str | None = None  # that a search chose with it, in place of Auto; any edit drops it

    @staticmethod
    def of(function: Function) -> ModelSpec:
        return ModelSpec(function, function.default_lambda)

    def for_other_data(self) -> ModelSpec:
        return ModelSpec(self.function.for_other_data(), self.lam)

    @property
    def family(self) -> str:
        return self.function.name

    @property
    def basis(self) -> Basis | None:
        return self.function if isinstance(self.function, Basis) else None


@dataclass(frozen=True)
class Options:
    """The settings of the fit that hold for every family."""

    scale: bool = True
    bias: bool = True
    noise: str = Normal.name
    absolute_sigma: bool = False
    level: float = 0.95
    quantities: tuple[str, ...] = ()  # formulas of the parameters
    penalty: str = Ridge.name
