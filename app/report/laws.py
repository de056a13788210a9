"""Words for laws and their rivals: units, names, and how clearly the winner won."""

from app.document.project import Project
from app.document.table import Column
from app.report.numbers import short
from core.functions.bases.polynomial import SUPERSCRIPTS
from core.models.candidate import Candidate
lazy from core.functions.laws.units import dimensions

_TIED = 1 / 8  # of the winner's probability
_COUNTS = {2: "two", 3: "three"}
_DATE_UNIT = "days"


def unit_of(name: str, project: Project) -> str:
    """Of a law's parameter or derived quantity; empty if it has none, or a column's is unknown."""
    named = project.spec.function.law
    if named is None:
        return ""
    if name in named.law.units:
        return named.law.units[name]
    powers = dimensions(*named).get(name)
    if powers is None or not all(power.is_integer() for power in powers):
        return ""
    units = _unit(project.y_column), _unit(project.x_columns[0])
    parts = [(unit, int(power)) for unit, power in zip(units, powers, strict=True) if power]
    if not parts or not all(unit for unit, _ in parts):
        return ""
    if len(parts) == 1 and parts[0][1] == 1:
        return parts[0][0]
    above = "·".join(_raised(unit, power) for unit, power in parts if power > 0) or "1"
    return above + "".join(f"/{_raised(unit, -power)}" for unit, power in parts if power < 0)


def with_unit(label: str, name: str, project: Project) -> str:
    return f"{label} ({unit})" if (unit := unit_of(name, project)) else label


def candidate_name(candidate: Candidate, project: Project) -> str:
    """The short names are those of curves."""
    is_curve = project.data.inputs == 1 and not project.roles.classes
    if is_curve:
        return candidate.name
    has_twin = sum(each.function == candidate.function for each in project.candidates) > 1
    return candidate.function.describe() + (
        ", penalised" if has_twin and candidate.lam != 0 else ""
    )


def shown_candidates(candidates: tuple[Candidate, ...]) -> list[Candidate]:
    """The first three and the best basis; or the first four."""
    basis = next((each for each in candidates if each.function.is_linear), None)
    return [*candidates[:3], basis] if basis and basis not in candidates[:3] else [*candidates[:4]]


def is_tied(candidate: Candidate, winner: Candidate) -> bool:
    return candidate.probability >= _TIED * winner.probability


def verdict(candidates: tuple[Candidate, ...]) -> str:
    tied = sum(is_tied(each, candidates[0]) for each in candidates)
    if tied > 1:
        which = f"the first {_COUNTS[tied]}" if tied in _COUNTS else "these"
        return f"The data cannot tell {which} apart."
    return "A good fit does not prove the law." if candidates[0].function.law else ""


def chance(candidate: Candidate) -> str:
    share = 100 * candidate.probability
    return "under 1%" if share < 1 else "over 99%" if share > 99 else f"{short(share, 2)}%"


def _unit(column: Column) -> str:
    return _DATE_UNIT if column.kind == "date" else column.written_unit


def _raised(unit: str, power: int) -> str:
    enclosed = unit if unit.isalpha() or len(unit) <= 2 else f"({unit})"
    return enclosed + (str(power).translate(SUPERSCRIPTS) if power > 1 else "")
