"""A fit as the facts and tables of a report. It may take profile intervals, which are slow."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from app.document.formula_columns import column_of
from app.document.project import Project
from app.pipeline import Analysis
from app.report.descent import outcome
from app.report.groups import differences_sentence, failures
from app.report.laws import with_unit
from app.report.method import listed, method_sentence
from app.report.metrics import metrics_for
from app.report.noise import chi_squared_line, outlier_notice
from app.report.numbers import DASH, error_text, exact, interval_text, percent, short, to_error
from app.report.text import rival_lines
from app.report.typeset import equation_lines, readable, shown_form
from core.errors import BasisFitError
from core.functions.bases.basis import Form
from core.functions.equation import Equation
from core.functions.predictor import LinearPredictor
from core.inference.derived import quantity_name
from core.inference.uncertainty import Estimate
from core.numerics.arrays import Indices
from core.numerics.progress import checkpoint

_MOST_LINES = 40  # that are named, of each kind of edit
_TERMS_A_TABLE, _MOST_ABREAST = 3, 9  # with groups; more terms than that get a row each
_MERITS = (
    *("r_squared", "rmse", "plain_rmse", "loo_rmse", "chi_squared_per_dof", "accuracy", "log_loss"),
    *("loo_accuracy", "test_error", "aicc", "bic"),
)


class ReportTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]


class Report(NamedTuple):
    """A fact is a label and its text."""

    title: str
    facts: list[tuple[str, str]]
    tables: list[ReportTable]
    remarks: list[tuple[str, str]]  # the facts that follow the tables
    notes: list[str]


def report_of(analysis: Analysis) -> Report:
    project, groups = analysis.project, analysis.groups
    facts = [
        ("Data", _source(analysis)),
        ("Columns", _columns(project)),
        ("Exclusions", _exclusions(analysis)),
        ("Model", _model(analysis)),
        ("Constraints", _constraints(analysis)),
        ("Derived", "; ".join(map(readable, _quantities(analysis)))),
        ("Search", "".join(rival_lines(project)).removeprefix("Best fit: ")),
    ]
    parameters = _of_groups(analysis) if groups else [_listing(_estimates(analysis), analysis)]
    tests = differences_sentence(analysis) if groups else ""
    remarks = [
        ("Differences", tests),
        ("χ² test", "" if groups else chi_squared_line(analysis.metrics)),
        ("Method", method_sentence(analysis, bool(tests))),
    ]
    return Report(
        project.figure.title or f"Fit of {project.source.table.name}",
        [fact for fact in facts if fact[1]],
        [table for table in (*parameters, _merits(analysis)) if table.rows],
        [remark for remark in remarks if remark[1]],
        _notes(analysis),
    )


def _source(analysis: Analysis) -> str:
    source, fitted = analysis.project.source, analysis.of_each_group
    name = ", ".join(path.name for path in source.paths) or source.table.name
    if len(source.table.sheets) > 1 and source.table.read_as.sheet:
        name += f", sheet “{source.table.read_as.sheet}”"
    count = sum(each.data.count for each in fitted)
    groups = f" in {_counted(len(fitted), 'group')}" if analysis.groups else ""
    origin = "" if source.measured else " (not measured)"
    return f"{name}{origin}: {_counted(count, 'point')} fitted{groups}"


def _columns(project: Project) -> str:
    roles, table = project.roles, project.source.table
    named = {"x": roles.x, "y": roles.every_y, "group": roles.groups}
    named |= {symbol: (key,) for symbol, key in zip(("σ", "σx"), roles.error_bars, strict=False)}
    parts = [
        f"{symbol} = {', '.join(column_of(table, key).title for key in keys)}"
        for symbol, keys in named.items()
        if keys
    ]
    if roles.more_y and roles.replicates:
        parts.append("the y columns are pooled as replicates")
    if project.labels:
        parts.append("class 0 is “{}” and class 1 is “{}”".format(*project.labels))
    return "; ".join(parts)


def _exclusions(analysis: Analysis) -> str:
    project, data = analysis.project, analysis.project.data
    in_table = data.edited_rows < len(data.base.points)
    rows = {
        "added": data.edited_rows[~in_table],
        "moved": data.edited_rows[in_table],
        "removed": np.setdiff1d(data.base_rows.removed.rows, data.edited_rows),
        "excluded": data.base_rows.excluded.rows,
    }
    parts = [
        f"{_counted(count, 'point')} {kind}{_lines(project, rows[kind])}."
        for kind, count in data.changes().items()
    ]
    if limits := data.base_rows.fit_range:
        column = project.x_columns[0]
        low, high = (exact(float(f"{end:.10g}"), column) or "no limit" for end in limits)
        parts.append(f"Only {column.title} from {low} to {high} was fitted.")
    if skipped := int(np.count_nonzero(~data.base.usable)):
        parts.append(f"{_counted(skipped, 'row')} had no usable values.")
    if beyond := sum(
        project.data_of(each.group).count - each.data.count for each in analysis.of_each_group
    ):
        parts.append(f"The model is undefined at {_counted(beyond, 'point')}.")
    return " ".join(parts) or "None; no point was edited."


def _lines(project: Project, rows: Indices) -> str:
    """Where these rows are in the file. Joined files each have their own lines."""
    lines = project.lines
    known = np.unique(lines[rows[rows < len(lines)]]).tolist()
    if not (known and project.source.measured) or project.source.more_paths:
        return ""
    named = [*map(str, known[:_MOST_LINES])]
    named += [f"{len(known) - _MOST_LINES:,} more"] if len(known) > _MOST_LINES else []
    return f" ({'lines' if known[1:] else 'line'} {listed(named)})"


def _model(analysis: Analysis) -> str:
    basis, options = analysis.project.spec.basis, analysis.project.options
    if basis is None:
        return ": ".join([*filter(None, [analysis.law]), *equation_lines(analysis)])
    name = basis.describe() + ("" if options.bias else ", no bias")
    name += ", unscaled" if analysis.lam and not options.scale else ""
    # A basis's equation holds its weights, which differ from group to group.
    return name if analysis.groups else f"{name}: {'; '.join(equation_lines(analysis))}"


def _constraints(analysis: Analysis) -> str:
    function, parts = analysis.model.function, []
    for each in map(function.parameter, analysis.terms) if isinstance(function, Equation) else ():
        name = readable(each.name)
        if each.locked:
            parts.append(f"{name} fixed at {short(each.start, 12)}")
            continue
        parts += [f"{name} ≥ {short(each.low, 12)}"] if math.isfinite(each.low) else []
        parts += [f"{name} ≤ {short(each.high, 12)}"] if math.isfinite(each.high) else []
    return "; ".join(parts)


def _quantities(analysis: Analysis) -> list[str]:
    """The project's and then its law's, but for any that was written for another model."""
    usable: dict[str, str] = {}
    for text in (*analysis.project.options.quantities, *analysis.quantities):
        with suppress(BasisFitError):
            analysis.derive(text, with_interval=False)
            usable.setdefault(quantity_name(text), text)
    return list(usable.values())


def _estimates(analysis: Analysis) -> dict[str, Estimate]:
    """By label, with units. A basis's weights are of the form that its equation is shown in."""
    form: Form = "plain" if analysis.groups else shown_form(analysis)
    project = analysis.project
    predictor, (weights, errors) = analysis.fit.predictor, analysis.estimates(form)
    if isinstance(predictor, LinearPredictor):
        pairs = zip(predictor.weight_names, predictor.terms_in(form), strict=True)
        labels = [f"{name}: {term}" for name, term in pairs]
    else:
        labels = [_label(term, project) for term in analysis.terms]
    ends = map(tuple, analysis.intervals_in(form).tolist())
    found = dict(
        zip(
            labels, map(Estimate, weights.tolist(), errors.tolist(), ends, strict=True), strict=True
        )
    )
    for text in _quantities(analysis):
        found.setdefault(_label(quantity_name(text), project), analysis.derive(text))
    return found


def _label(name: str, project: Project) -> str:
    return with_unit(readable(name), name, project)


def _cells(estimate: Estimate | None) -> list[str]:
    """An interval has true minus signs, so that a spreadsheet does not take it for a formula."""
    if estimate is None:
        return [DASH] * 3
    value, error, ends = estimate
    interval = interval_text(*ends, value).replace("-", "−")
    return [to_error(value, error), error_text(error), interval]


def _listing(estimates: dict[str, Estimate], analysis: Analysis, of: str = "") -> ReportTable:
    first = of or ("Weight" if analysis.project.spec.basis else "Parameter")
    header = [first, "Value", "Std. error", f"{percent(analysis.level)} interval"]
    return ReportTable(header, [[label, *_cells(each)] for label, each in estimates.items()])


def _of_groups(analysis: Analysis) -> list[ReportTable]:
    """The shared parameters once, and then a row a group."""
    assert analysis.groups is not None
    analysis.groups.find_intervals()
    fitted = analysis.of_each_group
    found: list[tuple[str, dict[str, Estimate]]] = []
    for each in fitted:
        checkpoint(len(found) / len(fitted))
        found.append((_title(each), _estimates(each)))
    shared = [_label(term, analysis.project) for term in analysis.groups.shared]
    tables = [_listing({label: found[0][1][label] for label in shared}, analysis, "Shared")]
    labels = [*dict.fromkeys(k for _, own in found for k in own if k not in shared)]
    if len(labels) > _MOST_ABREAST:
        every = {f"{name}, {k}": own[k] for name, own in found for k in labels if k in own}
        return [*tables, _listing(every, analysis)]
    count = math.ceil(len(labels) / _TERMS_A_TABLE)
    for index in range(count):
        part = labels[index * len(labels) // count : (index + 1) * len(labels) // count]
        header = [cell for label in part for cell in (label, "SE", tables[0].header[3])]
        rows = [[name, *(c for k in part for c in _cells(own.get(k)))] for name, own in found]
        tables.append(ReportTable(["Group", *header], rows))
    return tables


def _merits(analysis: Analysis) -> ReportTable:
    fitted = [(each, each.metrics) for each in analysis.of_each_group if each.metrics]
    columns = {"Group": [_title(each) for each, _ in fitted]} if analysis.groups else {}
    columns["Points"] = [str(each.data.count) for each, _ in fitted]
    penalised = ("edf",) if any(each.lam for each, _ in fitted) else ()
    for metric in metrics_for(analysis.project):
        cells = [metric.text(metrics) for _, metrics in fitted]
        if metric.field in (*_MERITS, *penalised) and set(cells) != {DASH}:
            columns[metric.label] = cells
    if analysis.groups and penalised:
        columns["λ"] = [short(each.lam) for each, _ in fitted]
    return ReportTable(list(columns), [*map(list, zip(*columns.values(), strict=True))])


def _notes(analysis: Analysis) -> list[str]:
    """One that holds for only some of the groups follows their names."""
    owners: dict[str, list[str]] = {}
    fitted = analysis.of_each_group
    for each in fitted:
        unfinished = outcome(each.run) if each.run and each.run.stop != "converged" else ""
        for note in filter(None, (*each.notices, outlier_notice(each), unfinished)):
            owners.setdefault(note, []).append(_title(each))
    named = (
        n if len(own) == len(fitted) else f"{', '.join(own)}: {n}" for n, own in owners.items()
    )
    return [*failures(analysis), *named]


def _title(analysis: Analysis) -> str:
    """Of its group, as the figure's legend has it."""
    title = analysis.project.group_title(analysis.group) if analysis.groups else ""
    return analysis.project.figure.name_of(title) or title


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
