"""A fit as formulas: what the writer of each language starts from."""

from dataclasses import dataclass

from core.errors import BasisFitError
from core.formula import Binary, Expression, Negate, Number
from core.numerics.arrays import Floats


class ExportError(BasisFitError):
    """A fit cannot be written in this form."""


@dataclass(frozen=True, eq=False)
class Listing:
    """The sum of `terms`, after `definitions`; for classes, its sigmoid."""

    inputs: tuple[str, ...]
    definitions: dict[str, Expression]
    terms: list[tuple[str, Expression]]  # each with its sign
    classes: bool
    remarks: list[str]
    dated: list[bool]
    closed_forms: dict[str, Expression]  # these replace definitions in Excel
    probe: Floats  # points across the data, one input a row
    tolerance: float  # how far the result may be from the fit's there

    @property
    def total(self) -> Expression:
        total: Expression | None = None
        for sign, term in self.terms:
            if total is None:
                total = Negate(term) if sign == "-" else term
            else:
                total = Binary("-" if sign == "-" else "+", total, term)
        return total or Number(0.0)
