"""`basisfit fit FILE…`."""

import io
import json
import os
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np

from app.analysis import Analysis, analyse
from app.cli.options import AUTO, CODE_EXPORTS, UsageError, is_wrong_call, parse, read_options
from app.cli.report import Readings, as_record, as_text
from app.columns import default_roles, find_column
from app.files.opening import is_project, load_project, read_source
from app.files.table import AmbiguousError, Column
from app.numbers import NumberError, parse_value
from app.project import Project
from app.running import course_of, divergence, start_run
from app.search import with_best
from core.arrays import Floats
from core.bases import Basis
from core.descent import MOST_STEPS
from core.equation import Equation, read_equation
from core.errors import BasisFitError, FitError
from core.history import Run
from core.optimisers import METHODS, Stochastic


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    options = parse(arguments)
    try:
        return max([_attempt(file, options) for file in options.files])
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exiting fails too
        return 1


def _attempt(file: str, options: Namespace) -> int:
    status = 1
    try:
        _fit(file, options)
    except BrokenPipeError:
        raise
    except AmbiguousError as error:
        cause = f"{error} Choose with --{error.option.replace('_', '-')}."
    except BasisFitError as error:
        cause, status = str(error), 2 if is_wrong_call(error) else 1
    except MemoryError:
        cause = "There is not enough memory for this fit."
    except Exception as error:  # a fault of ours must not stop the files that follow
        cause = f"Unexpected error ({type(error).__name__}): {error}"
    else:
        return 0
    _tell(file, cause)
    return status


def _tell(file: str, sentence: str) -> None:
    print(f"basisfit: {file}: {' '.join(sentence.split())}", file=sys.stderr)


def _fit(file: str, options: Namespace) -> None:
    project = _project(file, options)
    analysis, descent = analyse(project), None
    if options.solver:
        analysis, descent = _descend(analysis, options.steps)
    readings = Readings(
        _places(options.at, project.x_columns),
        options.reach,
        _range(options.area, project) if options.area else None,
    )
    if (readings.levels or readings.area) and project.data.inputs > 1:
        raise UsageError("--reach and --area need a curve of one input.")
    if options.plot:
        from app.gui.figure import save_figure_without_window

        save_figure_without_window(analysis, options.plot, options.dpi)
    if options.json:
        print(json.dumps(as_record(file, analysis, descent, readings), allow_nan=False), flush=True)
    elif options.export or options.plot:
        for notice in analysis.notices:
            _tell(file, notice)
        if options.export:
            _export(analysis, options.export)
    else:
        print(as_text(file, analysis, descent, readings), end="\n" * min(len(options.files), 2))


def _project(file: str, options: Namespace) -> Project:
    saved = load_project(Path(file)) if file != "-" and is_project(Path(file)) else None
    content = sys.stdin.buffer if file == "-" else Path(file)
    source = saved.source if saved else read_source(content, read_options(options))
    table = source.table
    x = tuple(find_column(table, name) for name in options.x)
    y, sigma = (None if n is None else find_column(table, n) for n in (options.y, options.sigma))
    if saved:
        old = saved.roles
        y, sigma = old.y if y is None else y, old.sigma if sigma is None else sigma
        roles = default_roles(table, x or old.x, y, sigma, options.classify or old.classes)
        project = saved if roles == old else saved.with_roles(roles)
    else:
        project = Project.of(source, default_roles(table, x, y, sigma, options.classify))

    if options.absolute_sigma and project.roles.sigma is None:
        raise UsageError("--absolute-sigma needs --sigma.")
    project = _with_rows(project, options)
    old_options = project.options  # the search needs these two
    bias, robust = old_options.bias and not options.no_bias, old_options.robust or options.robust
    project = project.with_options(bias=bias, robust=robust)
    if options.choice:
        _check_parameters(options.choice.function, project.names)
        project = project.with_choice(options.choice)
    elif options.best or not saved:
        project = with_best(project, options.basis)
    if options.lam is not None:
        project = project.with_lambda(None if options.lam == AUTO else options.lam)
    return _with_switches(project, options)


def _check_parameters(function: Basis | Equation, names: tuple[str, ...]) -> None:
    if isinstance(function, Equation):
        known = read_equation(function, names).parameters
        for parameter in function.parameters:
            if parameter.name not in known:
                raise UsageError(
                    f"“{parameter.name}” is not a parameter. They are: {', '.join(known)}."
                )


def _with_rows(project: Project, options: Namespace) -> Project:
    data, lines = project.data, project.source.table.lines
    if options.range:
        low, high = sorted(_range(options.range, project))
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
        absolute_sigma=old.absolute_sigma or options.absolute_sigma,
        level=options.level or old.level,
    )
    if options.solver is None:
        return project
    method = METHODS[options.solver]()
    if isinstance(method, Stochastic) and options.batch_size:
        method = replace(method, batch_size=options.batch_size)
    rate = None if options.learning_rate == AUTO else options.learning_rate
    return project.with_descent(method=method, rate=rate, random_start=options.random_start)


def _descend(analysis: Analysis, steps: int | None) -> tuple[Analysis, Run]:
    course = course_of(analysis, analysis.project.descent)
    if course is None:
        raise UsageError("An equation is fitted by its own search, not by --solver.")
    descent = start_run(course, analysis.project.descent)
    descent.finish(MOST_STEPS if steps is None else steps)
    if descent.is_diverging:
        raise FitError(divergence(descent))
    last = descent.last.moment
    return analysis.with_weights(last.weights, last.cost, descent.stop == "converged"), descent


def _range(ends: list[str], project: Project) -> tuple[float, float]:
    low, high = _places(ends, project.x_columns[:1])[0].tolist()
    return low, high


def _places(typed: list[str], columns: list[Column]) -> Floats:
    places = np.empty((len(columns), len(typed)))
    for index, text in enumerate(typed):
        parts = [text] if len(columns) == 1 and columns[0].kind == "date" else text.split(",")
        if len(parts) != len(columns):
            raise UsageError(f"“{text}” has {len(parts)} values, for {len(columns)} input(s).")
        try:
            places[:, index] = [parse_value(*pair) for pair in zip(parts, columns, strict=True)]
        except NumberError as error:
            raise UsageError(str(error)) from None
    return places


def _export(analysis: Analysis, kind: str) -> None:
    if kind in CODE_EXPORTS:
        from app.files.code import as_code

        print(as_code(analysis, kind))
    else:
        from app.files.sheets import write_sheet

        default = "curve" if analysis.data.inputs == 1 else "points"
        write_sheet(analysis, default if kind == "csv" else kind, sys.stdout.buffer)
