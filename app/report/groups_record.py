"""The JSON record and the short report of `basisfit fit`, where there are groups."""

from app.pipeline import Analysis
from app.report.groups import differences_sentence, failures, group_rows
from app.report.laws import with_unit
from app.report.metrics import metrics_for
from app.report.numbers import DASH, with_error
from app.report.record import Readings, Record, as_record, notices
from app.report.text import aligned, data_lines, readings_lines, rival_lines, with_notes
from app.report.typeset import equation_lines
from core.inference.metrics import finite
from core.models import Normal

_COMMON = (
    *("file", "x", "y", "sigma", "sigma_x", "level", "law", "candidates", "penalty"),
    *("basis", "count", "width", "degree", "offset", "period", "terms", "equation"),
)
_LISTS = ("coefficients", "derived", "predictions")


def as_groups_record(file: str, analysis: Analysis, readings: Readings) -> Record:
    groups, data = analysis.groups, analysis.project.data
    assert groups is not None
    groups.find_intervals()
    records = {each.group: as_record(file, each, readings) for each in analysis.of_each_group}
    listed = [
        {"name": name, "error": None, **{k: v for k, v in own.items() if k not in _COMMON}}
        if (own := records.get(index))
        else {"name": name, "error": str(result), "rows_used": 0} | {key: [] for key in _LISTS}
        for index, (name, result) in enumerate(zip(groups.names, groups.results, strict=True))
    ]
    return {
        **{key: value for key, value in records[analysis.group].items() if key in _COMMON},
        "rows_used": sum(each["rows_used"] for each in listed),
        "rows_skipped": int((~data.base.usable).sum()),
        "shared": list(groups.shared),
        "groups": listed,
        "differences": [
            {"term": term, "f": finite(f), "p_value": finite(p)}
            for term, f, p in groups.differences
        ],
        "notices": every_notice(analysis),
    }


def as_groups_text(file: str, analysis: Analysis, readings: Readings) -> str:
    project, groups, rows = analysis.project, analysis.groups, group_rows(analysis, False)
    assert groups is not None
    lines = [*data_lines(file, project, sum(row.points for row in rows)), ""]
    if project.spec.basis:
        lines.append(project.spec.function.describe())
    else:
        lines += [*filter(None, [analysis.law]), *equation_lines(analysis)]
    noises = dict.fromkeys(each.noise for each in analysis.of_each_group if each.noise)
    lines += [f"Noise: {', '.join(noises)}"] if set(noises) - {Normal.name} else []
    lines += rival_lines(project)
    lines += [f"Shared: {', '.join(groups.shared)}"] if groups.shared else []
    terms = list(dict.fromkeys(term for row in rows for term in row.estimates))
    merits = metrics_for(project)[:2]
    table = [["group", "points", *(with_unit(t, t, project) for t in terms)]]
    table[0] += [each.label for each in merits]
    for name, count, estimates, metrics, _ in rows:
        values = [with_error(*estimates[t][:2]) if t in estimates else DASH for t in terms]
        quality = [each.text(metrics) if metrics else DASH for each in merits]
        table.append([name, f"{count:,}", *values, *quality])
    lines += aligned(table)
    if sentence := differences_sentence(analysis):
        lines += ["", sentence]
    if readings.at.size or readings.levels or readings.area:
        for each in analysis.of_each_group:
            lines += ["", each.group_name, *readings_lines(each, as_record(file, each, readings))]
    return with_notes(lines, every_notice(analysis))


def every_notice(analysis: Analysis, has_intervals: bool = True) -> list[str]:
    """A notice that holds for only some of the groups follows their names."""
    owners: dict[str, list[str]] = {}
    for each in analysis.of_each_group:
        for notice in notices(each, has_intervals):
            owners.setdefault(notice, []).append(each.group_name)
    every = len(analysis.of_each_group)
    named = (n if len(own) == every else f"{', '.join(own)}: {n}" for n, own in owners.items())
    return [*failures(analysis), *named]
