"""Sentences on the noise, the outliers and the χ² test."""

from app.pipeline import Analysis
from app.report.numbers import coordinate, short
from core.inference.metrics import Metrics

_MOST_NAMED = 5
_FINDINGS = {
    "proportional": "The scatter grows in proportion to the curve.",
    "counts": "The scatter grows as the root of the curve, as that of counts does.",
    "varying": "The scatter changes from place to place.",
    "correlated": "Neighbours miss the same way: the noise drifts, or the model lacks a trend.",
}


def found_noise(analysis: Analysis) -> str | None:
    """The kind that Auto's intervals allow for, if it is not equal noise."""
    return None if analysis.uncertainty.mixing is None else analysis.noise


def noise_notice(analysis: Analysis) -> str:
    kind, second = found_noise(analysis), analysis.uncertainty.second_kind
    if not kind:
        return ""
    also = (
        " Neighbours correlate too." if second == "correlated" else " The scatter is unequal too."
    )
    allowance = "Intervals and bands allow for that; standard errors do not."
    return f"{_FINDINGS[kind]}{also if second else ''} {allowance}"


def outlier_lines(analysis: Analysis) -> list[int | None]:
    """Each outlier's line in the file; None for a point that was added."""
    lines = analysis.project.lines
    return [int(lines[row]) if row < len(lines) else None for row in analysis.outliers.tolist()]


def outlier_notice(analysis: Analysis) -> str:
    rows, project = analysis.outliers, analysis.project
    if not len(rows):
        return ""
    lines, step = project.lines, analysis.fit.predictor.domain.length / 1000

    def name(row: int) -> str:
        if project.source.measured and row < len(lines):
            return f"line {lines[row]}"
        x = float(project.data.point(row).x[0, 0])
        return f"x = {coordinate(x, project.x_columns[0], step)}"

    named = map(name, rows[:_MOST_NAMED].tolist())
    listed = ", ".join(named) + (", …" if len(rows) > _MOST_NAMED else "")
    one, many = "distorts the fit", "distort the fit"
    if analysis.model.likelihood.resists_outliers:
        one, many = "has little weight", "have little weight"
    return (
        f"An outlier {one}: {listed}."
        if len(rows) == 1
        else f"{len(rows):,} outliers {many}: {listed}."
    )


def chi_squared_line(metrics: Metrics | None) -> str:
    if metrics is None or metrics.dof is None or metrics.p_value is None:
        return ""
    freedom = f"{short(metrics.dof)} degree{'' if metrics.dof == 1 else 's'} of freedom"
    p = metrics.p_value
    chance = f"{p:.0e}".replace("e-0", "e-") if p < 1e-3 else short(p, 2)
    return f"χ² = {short(metrics.chi_squared)} on {freedom}, p\u00a0" + (
        f"=\u00a0{chance}" if p > 1e-300 else "<\u00a01e-300"
    )
