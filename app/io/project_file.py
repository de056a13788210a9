"""The .basisfit file: a zip of JSON and .npy arrays. docs/files.md describes the format."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np
from numpy.typing import NDArray

from app.document.columns import Roles, points_of
from app.document.figure_settings import AxisSettings, FigureSettings
from app.document.model_spec import ModelSpec, Options
from app.document.project import Project
from app.document.source import Source
from app.document.table import Column, ReadError, ReadOptions, Table
from app.io.limits import check_bytes
from core.data.dataset import BasePoints, BaseRows, Dataset, RowSet
from core.data.overlay import Overlay
from core.data.points import Points
from core.data.population import POPULATIONS
from core.descent.optimisers import OPTIMISERS
from core.descent.settings import DescentSettings
from core.errors import BasisFitError
from core.functions.bases import FAMILIES
from core.functions.equation import Equation, Parameter
from core.models import NOISES, PENALTIES, Huber, Normal
from core.models.candidate import Candidate
from core.numerics.progress import checkpoint
lazy from app.io.atomic import Stamp, replacing

SUFFIX = ".basisfit"
STATE_NAME = "project.json"
FORMAT_VERSION = 2
_ERROR_BARS = ("sigma", "sigma_x")
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    MemoryError,
    RuntimeError,
    TypeError,
    ValueError,
)

Members = dict[str, Any]  # an array for each .npy name, and a JSON value for each .json one


def save_project(project: Project, path: Path, expected: Stamp | None = None) -> None:
    members = state_members(project) | table_members(project.source.table)
    write_members(members, path, project.source.paths, expected)


def load_project(content: Path | bytes, *further: Path) -> Project:
    """The members may be spread over `further` archives."""
    name = content.name if isinstance(content, Path) else "The input"
    file = content if isinstance(content, Path) else io.BytesIO(content)
    try:
        with _members(file, *further) as read:
            state = read(STATE_NAME)
            if state["version"] > FORMAT_VERSION:
                raise ReadError(
                    f"{name} was saved by a newer BasisFit (format {state['version']}; this "
                    f"one reads up to {FORMAT_VERSION}). Upgrade to open it."
                )
            return _read_project(_migrated(state), read)
    except ReadError:
        raise
    except OSError as error:
        raise ReadError(f"Cannot read {name}: {error.strerror or error}.") from None
    except (*_DAMAGE, BasisFitError) as error:
        cause = str(error).strip("'\".")
        raise ReadError(f"{name} is damaged, or is not a BasisFit project ({cause}).") from None


def write_members(
    members: Members, path: Path, protected: Sequence[Path] = (), expected: Stamp | None = None
) -> None:
    with replacing(path, protected, expected) as stream, zipfile.ZipFile(stream, "w") as archive:
        for index, (name, value) in enumerate(members.items()):
            checkpoint(index / len(members))
            with archive.open(name, "w", force_zip64=True) as member:
                if name.endswith(".npy"):
                    np.save(member, value, allow_pickle=False)
                else:
                    member.write(json.dumps(value, indent=1, allow_nan=False).encode())


def table_members(table: Table) -> Members:
    columns = [{k: v for k, v in vars(c).items() if k != "values"} for c in table.columns]
    described = {
        "name": table.name,
        "columns": columns,
        "read_as": asdict(table.read_as),
        "notes": table.notes,
        "sheets": table.sheets,
    }
    arrays = {f"table/{index}.npy": column.values for index, column in enumerate(table.columns)}
    return {"table.json": described, "table/lines.npy": table.lines, **arrays}


def state_members(project: Project) -> Members:
    source, members, fits = project.source, Members(), []
    for index, fit in enumerate((project, *project.pins)):
        data, base_rows = fit.data, fit.data.base_rows
        arrays = {
            "rows": data.edited_rows,
            "x": data.edited.x,
            "y": data.edited.y,
            **dict(zip(_ERROR_BARS, data.edited.error_bars, strict=False)),
            **({} if data.edited.group is None else {"group": data.edited.group}),
            "lifted": base_rows.removed.rows,
            "excluded": base_rows.excluded.rows,
        }
        members |= {f"fits/{index}/{k}.npy": v for k, v in arrays.items()}
        descent = asdict(fit.descent) | {"name": fit.descent.method.name}
        fits.append(
            {
                "roles": asdict(fit.roles),
                "fit_range": base_rows.fit_range,
                "models": [_described(spec) for spec in (fit.spec, *fit.other_specs)],
                "candidates": [
                    _described(each) | {"probability": each.probability} for each in fit.candidates
                ],
                "options": asdict(fit.options),
                "descent": descent,
            }
        )
    origin = {
        "measured": source.measured,
        "path": source.path and str(source.path),
        "options": asdict(source.options),
        "more_paths": list(map(str, source.more_paths)),
        "hint": source.hint,
        "controls": source.controls,
        "population": source.population
        and {"kind": source.population.name, **asdict(source.population)},
    }
    state = {"version": FORMAT_VERSION, "source": origin, "fits": fits}
    return {STATE_NAME: state | {"figure": asdict(project.figure)}, **members}


def _described(spec: ModelSpec | Candidate) -> dict[str, Any]:
    settings = asdict(spec.function)
    if isinstance(spec.function, Equation):  # JSON has no infinity, and it is the default
        settings["parameters"] = [
            {name: value for name, value in parameter.items() if value not in (-math.inf, math.inf)}
            for parameter in settings["parameters"]
        ]
    return {
        "family": spec.function.name,
        "settings": settings,
        "lambda": spec.lam,
        "noise": spec.noise,
    }


@contextmanager
def _members(*files: Path | io.BytesIO) -> Iterator[Any]:
    with ExitStack() as stack:
        archives = [stack.enter_context(zipfile.ZipFile(file)) for file in files]
        unpacked = sum(member.file_size for archive in archives for member in archive.infolist())
        packed = sum(f.stat().st_size if isinstance(f, Path) else len(f.getvalue()) for f in files)
        if unpacked > packed:  # the limit is for zip bombs; what Save writes is not compressed
            check_bytes(unpacked, "Unpacked, the project")
        holders = {name: archive for archive in archives for name in archive.namelist()}

        def read(name: str) -> Any:
            checkpoint()
            if name not in holders:
                raise ValueError(f"{name} is missing")
            with holders[name].open(name) as member:
                if name.endswith(".npy"):
                    return np.lib.format.read_array(member, allow_pickle=False)
                return json.load(member)

        yield read


def _migrated(state: dict[str, Any]) -> dict[str, Any]:
    if state["version"] == 1:
        for fit in state["fits"]:
            options, fit["candidates"] = fit["options"], []
            options["noise"] = {True: Huber.name, False: Normal.name}[options.pop("robust", False)]
            options["quantities"], fit["descent"]["seed"] = [], 0
    return state


def _read_project(state: dict[str, Any], read: Any) -> Project:
    origin, described = state["source"], read("table.json")
    lines = _checked(read("table/lines.npy"), "i", -1)
    columns = tuple(
        Column(
            str(column["name"]),
            _checked(read(f"table/{index}.npy"), "f", len(lines)),
            column["kind"],
            str(column["unit"]),
            tuple(column["labels"]),
        )
        for index, column in enumerate(described["columns"])
    )
    read_as, notes = ReadOptions(**described["read_as"]), tuple(described["notes"])
    table = Table(
        str(described["name"]), columns, lines, read_as, notes, tuple(described["sheets"])
    )
    path = origin["path"] and Path(origin["path"])
    options, population = ReadOptions(**origin["options"]), origin.get("population")
    population = population and _settings(POPULATIONS[population.pop("kind")], population)
    if population and len(population.test_points.x) != len(columns) - 1:
        raise ValueError("the population has other inputs than the table")
    source = Source(table, origin["measured"], path, options, origin["hint"], population)
    source = replace(source, controls=tuple(map(str, origin.get("controls", ()))))
    source = replace(source, more_paths=tuple(map(Path, origin.get("more_paths", ()))))
    bases: dict[Roles, BasePoints] = {}
    project, *pins = (
        _read_fit(source, fit, lambda name, i=index: read(f"fits/{i}/{name}.npy"), bases)
        for index, fit in enumerate(state["fits"])
    )
    return replace(project, pins=tuple(pins), figure=_read_figure(state.get("figure", {})))


def _read_figure(described: dict[str, Any]) -> FigureSettings:
    names = tuple((str(old), str(new)) for old, new in described.pop("legend_names", ()))
    axes = {name: _settings(AxisSettings, described.get(name, {})) for name in "xy"}
    return replace(_settings(FigureSettings, described | axes), legend_names=names)


def _read_fit(
    source: Source, fit: dict[str, Any], read: Any, bases: dict[Roles, BasePoints]
) -> Project:
    lists = {name: tuple(keys) for name, keys in fit["roles"].items() if isinstance(keys, list)}
    roles = Roles(**fit["roles"] | lists)
    if roles not in bases:
        bases[roles] = BasePoints(points_of(source.table, roles))
    base, rows = bases[roles], _checked(read("rows"), "i", -1)
    bars = [
        _checked(read(name), "f", len(rows)) for name in _ERROR_BARS[: len(base.points.error_bars)]
    ]
    x = _checked(read("x"), "f", len(roles.x), len(rows))
    group = _checked(read("group"), "f", len(rows)) if roles.has_groups else None
    edited = Points(x, _checked(read("y"), "f", len(rows)), *bars, group=group)
    removed, excluded = (RowSet(_checked(read(name), "i", -1)) for name in ("lifted", "excluded"))
    low_and_high = fit["fit_range"] and (float(fit["fit_range"][0]), float(fit["fit_range"][1]))
    data = Dataset(BaseRows(base, removed, excluded, low_and_high), Overlay.of(edited, rows))
    data.count  # noqa: B018  # rows out of range are damage, and must show now
    spec, *other_specs = map(_read_spec, fit["models"])
    method = _settings(OPTIMISERS[fit["descent"]["name"]], fit["descent"]["method"])
    descent = {"method": method, **{k: fit["descent"][k] for k in ("rate", "random_start", "seed")}}
    quantities = tuple(map(str, fit["options"].pop("quantities")))
    options = replace(_settings(Options, fit["options"]), quantities=quantities)
    if options.noise not in NOISES:
        raise ValueError(f"the noise is {options.noise}")
    if options.penalty not in PENALTIES:
        raise ValueError(f"the penalty is {options.penalty}")
    if not 0 < options.level < 1:
        raise ValueError(f"the level is {options.level}")
    candidates = tuple(
        Candidate(**vars(_read_spec(each)), probability=_share(each["probability"]))
        for each in fit["candidates"]
    )
    settings = options, _settings(DescentSettings, descent)
    return Project(source, roles, data, spec, *settings, tuple(other_specs), (), candidates)


def _share(probability: float) -> float:
    if not 0 <= probability <= 1:
        raise ValueError(f"a probability is {probability}")
    return probability


def _read_spec(described: dict[str, Any]) -> ModelSpec:
    settings, lam, noise = described["settings"], described["lambda"], described.get("noise")
    if noise not in (None, *NOISES):
        raise ValueError(f"the noise is {noise}")
    if lam is not None and not 0 <= lam < math.inf:
        raise ValueError(f"λ is {lam}")
    if described["family"] != Equation.name:
        return ModelSpec(_settings(FAMILIES[described["family"]], settings), lam, noise)
    parameters = tuple(_settings(Parameter, parameter) for parameter in settings["parameters"])
    found = tuple((str(name), float(value)) for name, value in settings.get("found", ()))
    equation = Equation(str(settings["text"]), parameters, settings["variable"], found)
    return ModelSpec(equation, lam, noise)


def _settings[Settings](kind: type[Settings], values: dict[str, Any]) -> Settings:
    types = get_type_hints(kind)
    for name, value in values.items():
        whole_for_float = type(value) is int and isinstance(0.0, types[name])
        if not isinstance(value, types[name]) and not whole_for_float:
            raise TypeError(f"{name} is {value!r}")
    return kind(**values)


def _checked(array: NDArray[Any], kind: str, *shape: int) -> NDArray[Any]:
    """−1 in the shape stands for any length."""
    fits = array.ndim == len(shape) and all(
        n in (-1, m) for n, m in zip(shape, array.shape, strict=True)
    )
    if array.dtype.kind != kind or not fits:
        raise ValueError("an array has the wrong type or size")
    return array
