"""The options of `basisfit fit`, and the settings that they come to."""

import argparse
import codecs
import math
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from app.cli.patterns import expand_patterns
from app.document.model_spec import ModelSpec
from app.document.table import ReadOptions
from app.io.export import LANGUAGES, SHEETS
from core.descent.optimisers import OPTIMISERS, Stochastic
from core.errors import BasisFitError
from core.formula import FormulaError
from core.functions.bases import FAMILIES, Basis, Polynomial
from core.functions.equation import Equation, Parameter
from core.models import NOISES, Huber
from core.models.penalties import MOST_LAMBDA, PENALTIES

AUTO = "auto"
FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_MAY_START_WITH_A_DASH = (
    "--at",
    "--equation",
    "--terms",
    "--derive",
    "--positive",
    "--lambda",
    "--learning-rate",
)
_FAMILY_SETTINGS = {field.name: family for family in FAMILIES.values() for field in fields(family)}
_SETTINGS = " ".join(_FAMILY_SETTINGS)

# Each need: the options that would have no effect without it, and its wording in a refusal.
_NEEDS = {
    "one_file": ("export plot report", "one file at a time, or --together"),
    "one_table": ("exclude", "files that are fitted apart, since each has its own lines"),
    "several_y": ("replicates", "a repeated --y"),
    "groups": ("share", "groups: --group, --together or a repeated --y"),
    "printed": ("at reach area", "the printed report or --json, not --export"),
    "png": ("dpi", "--plot with a .png file"),
    "descent": ("learning-rate steps batch-size random-start", "a --solver of descent"),
    "stochastic": ("batch-size", "--solver stochastic"),
    "equation": ("start bound fix variable share", "--equation"),
    "basis": (
        f"basis {_SETTINGS} best lambda penalty no-bias no-scale",
        "a basis: an equation is the whole model",
    ),
    "curve": (
        "noise robust sigma sigma-x equation group together replicates",
        "a curve, not classes",
    ),
    "no_search": (_SETTINGS, "a named model: --best chooses the settings itself"),
    "text": ("separator encoding", "a text file"),
    "workbook": ("sheet", "a workbook"),
    "header": ("header-row table transpose", "a text file or a workbook"),
    "table": ("decimal date-order", "a table, not a project"),
    "dates": ("date-order", "a column of dates"),
    "one_input": ("reach area variable sigma-x", "a curve of one input"),
    "sigma": ("absolute-sigma sigma-x", "--sigma"),
    "errors": ("absolute-sigma", "an output that shows errors"),
    "parameters": ("derive", "the report, --json or --export weights"),
    "intervals": ("level", "an output that shows intervals"),
}


class UsageError(BasisFitError):
    """The call itself is wrong."""


class _Once(argparse.Action):
    """Stores a value. argparse's own action would let a second one replace it unseen."""

    def __call__(
        self, parser: Any, namespace: Any, values: Any, option_string: str | None = None
    ) -> None:
        if option_string and getattr(namespace, self.dest) not in (None, values):
            parser.error(f"{option_string} is given twice, and takes one value")
        setattr(namespace, self.dest, values)


def parse(arguments: list[str]) -> argparse.Namespace:
    """Exits with status 2 on a wrong call. `spec` in the result is the named model, if any."""
    parser = _parser()
    options = parser.parse_intermixed_args(_with_values_attached(arguments))
    options.files = expand_patterns(options.files)
    options.solver = None if options.solver == "exact" else options.solver
    options.classify = options.classify or options.positive is not None
    options.y = list(dict.fromkeys(options.y))
    options.together = options.together or (options.export == "weights" and len(options.files) > 1)
    try:
        if options.classify and options.y[1:]:
            raise UsageError("a repeated --y needs a curve, not classes.")
        check_needs(
            options,
            one_file=len(options.files) == 1 or options.together,
            one_table=len(options.files) == 1 or not options.together,
            several_y=len(options.y) > 1,
            printed=not options.export,
            png=options.plot is not None and options.plot.suffix.lower() == ".png",
            descent=options.solver is not None,
            stochastic=options.solver == Stochastic.name,
            equation=options.equation is not None,
            basis=options.equation is None,
            curve=not options.classify,
            no_search=not options.best,
        )
        if options.robust and options.noise not in (None, Huber.name):
            raise UsageError(f"--robust is --noise {Huber.name}, and so takes no other noise")
        if options.report and options.plot and options.report.resolve() == options.plot.resolve():
            raise UsageError("--plot and --report need a file each")
        options.spec = _named_model(options)
    except BasisFitError as error:
        parser.error(str(error))
    return options


def check_needs(options: argparse.Namespace, **met: bool) -> None:
    """Refuse any option that is given though one of these needs of it is not `met`."""
    for need, is_met in met.items():
        names, wanted = _NEEDS[need]
        for name in names.split():
            value = getattr(options, name.replace("-", "_"))
            if not is_met and value is not None and value is not False and value != []:
                raise UsageError(f"--{name} needs {wanted}.")


def read_options(options: argparse.Namespace) -> ReadOptions:
    return ReadOptions(
        **{field.name: getattr(options, field.name) for field in fields(ReadOptions)}
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="basisfit fit",
        usage="%(prog)s FILE... [options]",
        description="Fit each file without opening the window.",
        allow_abbrev=False,
    )
    parser.register("action", None, _Once)
    parser.add_argument("files", nargs="+", metavar="FILE", help="a table or project; - for stdin")
    _add_data_options(parser.add_argument_group("data").add_argument)
    _add_model_options(parser.add_argument_group("model").add_argument)
    _add_equation_options(parser.add_argument_group("equation").add_argument)

    add = parser.add_argument_group("descent").add_argument
    add("--solver", choices=["exact", *OPTIMISERS], help="default exact")
    add("--learning-rate", type=_or_auto(_positive), metavar="A|auto")
    add("--steps", type=_whole(0), metavar="N", help="stop after N steps")
    add("--batch-size", type=_whole(1), metavar="N", help="for the stochastic solver; default 10")
    add("--random-start", action="store_true", help="start from seeded random weights")

    output = parser.add_argument_group("output")
    add = output.add_argument
    add("--at", action="append", default=[], metavar="X", help="predict here; 1,2 for two inputs")
    add("--reach", type=_finite, action="append", default=[], metavar="Y", help="find x for this y")
    add("--area", nargs=2, metavar=("FROM", "TO"), help="integrate the curve; a limit may be inf")
    add("--derive", action="append", default=[], metavar="FORMULA", help="'half = ln(2)*tau'")
    add("--level", type=_level, metavar="P", help="of the intervals, as 0.95 or 95")
    add("--plot", type=_figure_path, metavar="OUT", help="save a figure: .png, .svg or .pdf")
    add("--dpi", type=_whole(10), metavar="N", help="of a PNG figure; default 300")
    add("--report", type=_pdf_path, metavar="OUT.pdf", help="save the figure and results on a page")
    printed = output.add_mutually_exclusive_group().add_argument
    printed("--json", action="store_true", help="print one object a file, at full precision")
    printed("--export", choices=[*LANGUAGES, "csv", *SHEETS], help="print code or a CSV table")
    return parser


def _add_data_options(add: Callable[..., object]) -> None:
    add("--x", action="append", default=[], metavar="COL", help="name, position or formula")
    add("--y", action="append", default=[], metavar="COL", help="if repeated, each is a group")
    add("--replicates", action="store_true", help="pool the y columns into one")
    add("--group", action="append", default=[], metavar="COL", help="fit each of its values apart")
    add("--together", action="store_true", help="make each file a group")
    add("--sigma", metavar="COL", help="the error bars, or none")
    add("--sigma-x", metavar="COL", help="error bars in x")
    add("--absolute-sigma", action="store_true", help="take σ as absolute, not as relative")
    add("--range", nargs=2, metavar=("FROM", "TO"), help="fit only this range of x")
    add(
        "--exclude", type=_whole(1), action="append", default=[], metavar="LINE", help="of the file"
    )
    add("--separator", type=lambda text: _SEPARATORS.get(text, text), help="such as ; or tab")
    add("--decimal", choices=[".", ","], metavar=".|,")
    add("--encoding", type=_encoding)
    add("--header-row", type=_whole(0), metavar="LINE", help="0 for no header")
    add("--date-order", choices=["dmy", "mdy", "ymd"])
    add("--sheet", metavar="NAME")
    add("--table", metavar="NAME", help="one of several tables, by its name or number")
    add("--transpose", action=argparse.BooleanOptionalAction, help="each row is a series")


def _add_model_options(add: Callable[..., object]) -> None:
    add("--basis", type=str.lower, choices=list(FAMILIES))
    for name, family in _FAMILY_SETTINGS.items():
        offered = family.settings().get(name)
        if offered is None:
            add(f"--{name}", metavar="TEXT", help=f"of the {family.name} basis")
        else:
            tip = "functions, harmonics or degree" if name == "count" else offered.tip
            add(f"--{name}", type=int if offered.whole else _finite, metavar="N", help=tip)
    add("--lambda", type=_or_auto(_not_negative), metavar="L|auto", help="the penalty's strength")
    add("--penalty", type=str.lower, choices=list(PENALTIES), help="default ridge")
    add("--no-bias", action="store_true")
    add("--no-scale", action="store_true")
    add("--noise", type=str.lower, choices=list(NOISES), help="how points scatter; default auto")
    add("--robust", action="store_true", help="the same as --noise outliers: Huber's loss")
    add("--best", action="store_true", help="choose the model; the default if none is named")
    add("--classify", action="store_true", help="logistic regression; y holds two labels")
    add("--positive", metavar="LABEL", help="classify this label against all the others")


def _add_equation_options(add: Callable[..., object]) -> None:
    add("--equation", metavar="TEXT", help="such as 'a*exp(-b*x)+c'")
    add("--variable", metavar="NAME", help="which of its names is the input")
    add("--start", action="append", default=[], metavar="a=1")
    add("--bound", action="append", default=[], metavar="a=0:inf")
    add("--share", action="append", default=[], metavar="NAME", help="one value for all groups")
    add("--fix", action="append", default=[], metavar="a=2")


def _named_model(options: argparse.Namespace) -> ModelSpec | None:
    given = {n: getattr(options, n) for n in _FAMILY_SETTINGS if getattr(options, n) is not None}
    if options.equation is not None:
        return ModelSpec(_equation(options))
    if options.best or not (given or options.basis):
        return None
    return ModelSpec.of(_basis(options.basis, given))


def _basis(name: str | None, given: dict[str, Any]) -> Basis:
    """The named family; or else the first that has all the given settings."""
    if name in (None, Polynomial.name) and given.keys() == {"degree"}:
        return Polynomial(given["degree"])
    for family in [FAMILIES[name]] if name else FAMILIES.values():
        foreign = given.keys() - {field.name for field in fields(family)}
        if not foreign:
            return family(**given)
    flags = " and ".join(f"--{setting}" for setting in sorted(foreign if name else given))
    raise UsageError(f"the {name} basis takes no {flags}" if name else f"no basis takes {flags}")


def _equation(options: argparse.Namespace) -> Equation:
    parameters: dict[str, Parameter] = {}
    for flag in ("start", "bound", "fix"):
        for text in getattr(options, flag):
            name, _, value = (part.strip() for part in text.partition("="))
            known = parameters.get(name, Parameter(name))
            bounded = math.isfinite(known.low) or math.isfinite(known.high)
            if bounded if flag == "bound" else known.start is not None:
                raise UsageError(f"--{flag} {text} would replace what is already given for {name}")
            try:
                if flag == "bound":
                    low, high = value.split(":")
                    known = replace(known, low=float(low or "-inf"), high=float(high or "inf"))
                else:
                    known = replace(known, start=_finite(value), locked=flag == "fix")
            except ValueError, argparse.ArgumentTypeError:
                form = "a=0:inf" if flag == "bound" else "a=1"
                raise UsageError(f"--{flag} takes the form {form}, not “{text}”") from None
            parameters[name] = known
    for name in options.share:
        parameters[name] = replace(parameters.get(name, Parameter(name)), shared=True)
    for parameter in parameters.values():
        parameter.check()
    return Equation(options.equation, tuple(parameters.values()), options.variable)


def is_wrong_call(error: BasisFitError) -> bool:
    return isinstance(error, UsageError | FormulaError)


def _with_values_attached(arguments: list[str]) -> list[str]:
    """argparse would take `-1.5,2` or `-a*x` for an option, though not after a blank or `=`."""
    attached: list[str] = []
    for index, argument in enumerate(arguments):
        dashed = argument.startswith("-") and not argument.startswith("--")
        if dashed and attached and attached[-1] in (*_MAY_START_WITH_A_DASH, "--reach"):
            attached[-1] += f"={argument}"
        elif dashed and {"--range", "--area"} & set(arguments[max(index - 2, 0) : index]):
            attached.append(f" {argument}")
        else:
            attached.append(argument)
    return attached


def _number(wanted: str, allowed: Callable[[float], bool]) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not (math.isfinite(value) and allowed(value)):
            raise argparse.ArgumentTypeError(f"expected {wanted}, not “{text}”")
        return value

    return convert


_finite = _number("a number", lambda value: True)
_positive = _number("a number above 0", lambda value: value > 0)
_not_negative = _number("a number from 0 to 1e100", lambda value: 0 <= value <= MOST_LAMBDA)


def _whole(least: int) -> Callable[[str], int]:
    convert = _number(f"a whole number from {least}", lambda v: v >= least and v.is_integer())
    return lambda text: int(convert(text))


def _or_auto(convert: Callable[[str], float]) -> Callable[[str], float | str]:
    return lambda text: AUTO if text.lower() == AUTO else convert(text)


def _level(text: str) -> float:
    level = _number("a level such as 0.95 or 95", lambda v: 0 < v < 100)(text.removesuffix("%"))
    if text.endswith("%") or level > 1:
        return level / 100
    return _number("a level such as 0.95 or 95", lambda v: v < 1)(text)


def _encoding(text: str) -> str:
    try:
        return codecs.lookup(text).name
    except LookupError:
        raise argparse.ArgumentTypeError(f"there is no encoding “{text}”") from None


def _pdf_path(text: str) -> Path:
    if Path(text).suffix.lower() != ".pdf":
        raise argparse.ArgumentTypeError(f"“{text}” must end in .pdf")
    return Path(text)


def _figure_path(text: str) -> Path:
    if Path(text).suffix.lower() not in FIGURE_SUFFIXES:
        raise argparse.ArgumentTypeError(f"“{text}” must end in .png, .svg or .pdf")
    return Path(text)
