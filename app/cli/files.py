"""Read, fit and print each file of `basisfit fit`."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from app.cli.columns import chosen_roles
from app.cli.options import AUTO, UsageError, check_needs, is_wrong_call, parse, read_options
from app.cli.output import printing, tell
from app.cli.progress import ProgressLine
from app.document.project import Project
from app.document.source import Source
from app.document.table import AmbiguousError, Column, ReadError
from app.io.export import LANGUAGES
from app.io.limits import MAX_BYTES
from app.io.opening import is_project, load_project, read_source, read_together
from app.io.read import table_format
from app.io.typed_values import NumberError, parse_limit, parse_value
from app.pipeline import Analysis, analyse, descended, rank, with_best
from app.report.record import Readings, as_record
from app.report.text import as_text, columns_line, has_spare_columns
from core.descent.optimisers import OPTIMISERS, Stochastic
from core.errors import BasisFitError, FitError
from core.functions.equation import Equation
from core.models import Huber, Ridge, check_noise
from core.numerics.arrays import Floats
from core.result import DivergenceError
lazy from app.document.labels import SeveralLabelsError
lazy from app.gui.figure.without_window import save_figure, save_report
lazy from app.io.export.code import as_code
lazy from app.io.export.tables import write_sheet
lazy from app.report.descent import divergence
lazy from app.report.groups_record import as_groups_record, as_groups_text, every_notice


def fit_files(arguments: list[str]) -> int:
    """The exit status."""
    with printing():
        options = parse(arguments)
    files = options.files
    try:
        contents = [_content(file) for file in files]
        _check_formats(contents, options)
        progress = ProgressLine()
        if options.together:
            return _attempt(", ".join(files), contents, options, progress)
        pairs = zip(files, contents, strict=True)
        return max(_attempt(file, [content], options, progress) for file, content in pairs)
    except UsageError as error:
        tell(", ".join(files), str(error))
        return 2


def _content(file: str) -> Path | bytes:
    """A stream can be read only once. One byte past the limit is enough for it to be refused."""
    if file == "-":
        return sys.stdin.buffer.read(MAX_BYTES + 1) if sys.stdin else b""
    with suppress(OSError):  # the reader names the cause
        if Path(file).is_fifo():
            with Path(file).open("rb") as stream:
                return stream.read(MAX_BYTES + 1)
    return Path(file)


def _check_formats(contents: list[Path | bytes], options: Namespace) -> None:
    """An option for reading must suit at least one of the files."""
    with suppress(ReadError):  # it is reported when that file is fitted
        formats = {table_format(content) for content in contents if not is_project(content)}
        check_needs(
            options,
            text="text" in formats,
            workbook="workbook" in formats,
            header=bool(formats - {"parquet"}),
            table=bool(formats),
        )


def _attempt(
    file: str, contents: list[Path | bytes], options: Namespace, progress: ProgressLine
) -> int:
    status = 1
    try:
        with progress.shown(file):
            opened, unread = _opened(file, contents, options)
        for name, fault in unread.items():
            tell(name, _cause(fault))
        with progress.shown(file):
            analysis, readings = _fit(_project(opened, options), options)
        _save(file, analysis, options, progress)
        _print(file, analysis, readings, options, progress)
    except BasisFitError as error:
        cause, status = _cause(error), 2 if is_wrong_call(error) else 1
    except MemoryError:
        cause = "There is not enough memory for this fit."
    except ImportError:
        raise  # it is no fault of this file
    except Exception as error:  # a fault of ours must not stop the files that follow
        cause = f"Unexpected error ({type(error).__name__}): {error}"
    else:
        return 1 if unread else 0
    tell(file, cause)
    return status


def _cause(error: BasisFitError) -> str:
    if isinstance(error, DivergenceError):
        return divergence(error.run)
    if isinstance(error, AmbiguousError):
        return f"{error} Choose with --{error.option.replace('_', '-')}."
    if isinstance(error, SeveralLabelsError):
        return f"{error} Fit one against the rest with --positive."
    return str(error)


def _fit(project: Project, options: Namespace) -> tuple[Analysis, Readings]:
    readings = Readings(
        _places(options.at, project.x_columns, parse_value),
        options.reach,
        _range(options.area, project, parse_limit) if options.area else None,
    )
    analysis = analyse(project)
    for text in options.derive:  # one that was typed here must have a value
        analysis.derive(text, with_interval=False)
    return descended(analysis, options.steps) if options.solver else analysis, readings


def _save(file: str, analysis: Analysis, options: Namespace, progress: ProgressLine) -> None:
    if options.plot:
        with progress.shown(file):
            notes = save_figure(analysis, options.plot, options.dpi)
        for note in notes:
            tell(str(options.plot), note)
    if options.report:
        with progress.shown(file):
            save_report(analysis, options.report)


def _print(
    file: str, analysis: Analysis, readings: Readings, options: Namespace, progress: ProgressLine
) -> None:
    is_asked = options.json or options.at or options.reach or options.area
    if is_asked or not _has_other_output(options):
        with progress.shown(file):
            text = _report(file, analysis, readings, options)
        with printing():
            print(text, end="")
        return
    if has_spare_columns(analysis.project) and not (options.x and options.y):
        tell(file, columns_line(analysis.project))
    with progress.shown(file):
        notices = every_notice(analysis, options.export not in LANGUAGES)
        if options.export == "weights" and analysis.groups:
            analysis.groups.find_intervals()
    if options.export:
        # A table is printed as it is made, and what is piped may end up on the same terminal.
        is_to_file = sys.stdout and sys.stdout.seekable() and not sys.stdout.isatty()
        with printing(), progress.shown(file) if is_to_file else nullcontext():
            _export(analysis, options.export)
    for notice in notices:
        tell(file, notice)


def _report(file: str, analysis: Analysis, readings: Readings, options: Namespace) -> str:
    if options.json:
        record = (as_groups_record if analysis.groups else as_record)(file, analysis, readings)
        return json.dumps(record, allow_nan=False) + "\n"
    text = (as_groups_text if analysis.groups else as_text)(file, analysis, readings)
    return text + "\n" * (1 if options.together else min(len(options.files), 2))


def _has_other_output(options: Namespace) -> bool:
    return bool(options.export or options.plot or options.report)


def _opened(
    file: str, contents: list[Path | bytes], options: Namespace
) -> tuple[Project | Source, dict[str, ReadError]]:
    """With the faults of any files that were to be joined, but cannot be read."""
    if options.together:
        return read_together(contents, read_options(options))
    if is_project(contents[0]):
        return load_project(contents[0]), {}
    name = "Standard input" if file == "-" else Path(file).name
    return read_source(contents[0], read_options(options), name), {}


def _project(opened: Project | Source, options: Namespace) -> Project:
    saved = isinstance(opened, Project)
    if isinstance(opened, Project):
        roles = chosen_roles(opened.source.table, opened.roles, options)
        project = opened if roles == opened.roles else opened.with_roles(roles)
    else:
        project = Project.of(opened, chosen_roles(opened.table, None, options))

    _check_project(project, options)
    project = _with_rows(project, options)
    if options.no_bias:  # the search needs this, the noise and the error bars
        project = project.with_options(bias=False)
    if noise := Huber.name if options.robust else options.noise:
        try:
            check_noise(noise, len(project.roles.error_bars))
        except FitError as error:
            raise UsageError(str(error)) from None
        project = project.with_options(noise=noise)
    if options.absolute_sigma:
        project = project.with_options(absolute_sigma=True)
    lam = getattr(options, "lambda")
    is_as_searched = lam is None and options.penalty in (None, Ridge.name)
    if options.spec:
        if isinstance(options.spec.function, Equation):
            options.spec.function.check_settings(project.names)
        project = replace(project.with_spec(options.spec), candidates=())
    elif options.basis:  # with_best would fall back on another family
        project = project.with_winner(rank(project, options.basis))
    elif options.best or not saved:
        project = with_best(project, laws=is_as_searched and not options.no_scale)
    if options.penalty not in (None, project.options.penalty):
        project = project.with_options(penalty=options.penalty)
        lam = AUTO if lam is None else lam  # a λ suits only the penalty that it was set for
    if lam is not None:
        project = project.with_spec(replace(project.spec, lam=None if lam == AUTO else lam))
    return _with_switches(project, options)


def _check_project(project: Project, options: Namespace) -> None:
    """The needs that only the data, or the saved settings, can meet."""
    one_input, columns = project.data.inputs == 1, project.source.table.columns
    reports = options.json or options.at or options.report or not _has_other_output(options)
    bands = one_input and (options.plot or options.export in ("csv", "curve"))
    intervals = bool(reports or bands or options.export == "weights")
    if project.roles.has_groups and options.export in LANGUAGES:
        raise UsageError(f"--export {options.export} needs one curve, and there are groups.")
    if project.roles.has_groups and (options.plot or options.report) and not one_input:
        flag = "--plot" if options.plot else "--report"
        raise UsageError(f"{flag} needs a curve of one input, if there are groups.")
    check_needs(
        options,
        groups=project.roles.has_groups,
        basis=bool(project.spec.basis or options.spec or options.best),
        curve=not project.roles.classes,
        dates=len(options.files) > 1 or any(column.kind == "date" for column in columns),
        one_input=one_input,
        sigma=project.data.edited.sigma is not None,
        errors=intervals or options.plot is not None,
        intervals=intervals,
        parameters=bool(reports or options.reach or options.area or options.export == "weights"),
    )


def _with_rows(project: Project, options: Namespace) -> Project:
    data, lines = project.data, project.lines
    if options.range:
        low, high = sorted(_range(options.range, project, parse_value))
        data = data.limited_to((low, high))
    if options.exclude:
        absent = np.setdiff1d(options.exclude, lines)
        if len(absent):
            raise FitError(f"Line {absent[0]} holds no row of the table, so cannot be excluded.")
        data = data.excluding(np.flatnonzero(np.isin(lines, options.exclude)))
    return project.with_data(data)


def _with_switches(project: Project, options: Namespace) -> Project:
    old = project.options
    project = project.with_options(
        scale=old.scale and not options.no_scale,
        level=options.level or old.level,
        quantities=tuple(dict.fromkeys([*old.quantities, *options.derive])),
    )
    if options.solver is None:
        return project
    saved = project.descent
    if saved.method.name != options.solver:  # a rate suits only the method that it was set for
        saved = replace(saved, method=OPTIMISERS[options.solver](), rate=None)
    method, rate = saved.method, options.learning_rate or saved.rate
    if isinstance(method, Stochastic) and options.batch_size:
        method = replace(method, batch_size=options.batch_size)
    return project.with_descent(
        method=method,
        rate=None if rate == AUTO else rate,
        random_start=saved.random_start or options.random_start,
    )


def _range(
    ends: list[str], project: Project, parse_end: Callable[[str, Column], float]
) -> tuple[float, float]:
    low, high = _places(ends, project.x_columns[:1], parse_end)[0].tolist()
    return low, high


def _places(
    typed: list[str], columns: list[Column], read: Callable[[str, Column], float]
) -> Floats:
    places = np.empty((len(columns), len(typed)))
    for index, text in enumerate(typed):
        parts = [text] if len(columns) == 1 and columns[0].kind == "date" else text.split(",")
        if len(parts) != len(columns):
            raise UsageError(f"“{text}” has {len(parts)} values, for {len(columns)} input(s).")
        try:
            places[:, index] = [read(*pair) for pair in zip(parts, columns, strict=True)]
        except NumberError as error:
            raise UsageError(str(error)) from None
    return places


def _export(analysis: Analysis, kind: str) -> None:
    if kind in LANGUAGES:
        print(as_code(analysis, kind))
    else:
        default = "curve" if analysis.data.inputs == 1 else "points"
        write_sheet(analysis, default if kind == "csv" else kind, sys.stdout.buffer)
