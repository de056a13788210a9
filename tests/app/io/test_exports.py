"""Exported code is run, and its answers compared with the app's own."""

import csv
import io
import runpy
import shutil
import subprocess
from dataclasses import replace

import formulas
import numpy as np
import pytest

from app.document.generated import generated
from app.document.model_spec import ModelSpec, Options
from app.document.project import Project
from app.io.export.code import as_code
from app.io.export.listing import ExportError
from app.io.export.tables import write_sheet
from app.pipeline import analyse
from core import LogSpline
from core.functions.bases import Custom, Fourier, Gaussian, Polynomial, Spline
from core.functions.equation import Equation
from tests.support import BUILT_IN, noisy_sine

X, Y = noisy_sine()
OTHER = np.cos(5 * X)
LABELS = (Y + np.sin(40 * X) > 1.3) * 1.0
YEARS = np.arange(2020.0, 2025)
NASTY = '=1+1 <b>x */ """ \\\n import os # \\end{align*}'


def curve(function, x=X, y=Y, **settings):
    return generated("", "", {"x": x, "y": y}, spec=ModelSpec.of(function), **settings)


PROJECTS = {
    **{basis.name: curve(basis) for basis in BUILT_IN},
    "steps": curve(Spline(6, 0)),
    "quintic spline": curve(Spline(9, 5)),
    "constant": curve(Polynomial(0)),
    "no bias": curve(Polynomial(3), options=Options(bias=False)),
    "years": curve(Polynomial(2), YEARS, (YEARS - 2020) ** 2 / 3),
    "timestamps": curve(Polynomial(6), 1.7e12 + 1000 * X),
    "waves far out": curve(Fourier(2, 6.3), 1.7e9 + X),
    "custom": curve(Custom("-x^2, 1/x, log(x), log2(x+1), abs(x-3), 2^-x, e^(x/9), step(x-4)")),
    "equation": curve(Equation("y = lambda*sin(ω*x + np) - exp(-x^2) + int*x")),
    "chebyshev": curve(Polynomial(17), options=Options(bias=False)),
    "special": curve(
        Custom("erf(x - 4), erfc(x/3), acosh(x + 1), fmod(x - 4, 3), 1/(1 + (2/x)^3)")
    ),
    "peaks": curve(Custom("asinh(x - 3), gauss(x, 2, 1), lorentz(x, 5, 1), voigt(x, 7, 1, 0.3)")),
    "log spline": curve(LogSpline(8, offset=20.0)),
    "surface": generated("", "", {"a": X, "b": OTHER, "y": Y}, spec=ModelSpec(Gaussian(3), 1e-3)),
    "three inputs": generated(
        "", "", {"a": X, "b": OTHER, "c": X**3, "y": Y}, spec=ModelSpec(Polynomial(2))
    ),
    **{
        f"classes, {basis.name}": generated(
            "", "", {"x": X, "y": LABELS}, True, spec=ModelSpec(basis, 0.01)
        )
        for basis in BUILT_IN
    },
    "plane": generated(
        "", "", {"a": X, "b": OTHER, "y": LABELS}, True, spec=ModelSpec(Polynomial(3), 0.01)
    ),
}


def named(project, name):
    table = project.source.table
    columns = tuple(replace(column, name=name + column.name) for column in table.columns)
    return replace(
        project, source=replace(project.source, table=replace(table, name=name, columns=columns))
    )


@pytest.fixture(params=PROJECTS, scope="module")
def case(request):
    """An analysis with hostile names, places in and beyond its data, and its predictions there."""
    analysis = analyse(named(PROJECTS[request.param], NASTY))
    domain = analysis.fit.predictor.domain
    x = domain.low[:, None] + (domain.high - domain.low)[:, None] * np.array(
        [-0.1, 0, 0.37, 1, 1.2]
    )
    return analysis, x, pytest.approx(analysis.predict(x.T), rel=1e-9, abs=1e-10)


def test_python(case, tmp_path):
    analysis, x, expected = case
    (tmp_path / "fit.py").write_text(as_code(analysis, "python"), encoding="utf-8")
    module = runpy.run_path(str(tmp_path / "fit.py"))
    assert module["predict"](*x) == expected
    assert [float(module["predict"](*place)) for place in x.T.tolist()] == expected
    assert "os" not in module


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
def test_c(case, tmp_path):
    analysis, x, expected = case
    calls = "".join(f'printf("%.17g\\n", predict({str(place)[1:-1]}));' for place in x.T.tolist())
    source = f"{as_code(analysis, 'c')}\n#include <stdio.h>\nint main(void) {{ {calls} }}\n"
    build = ["cc", "-std=c99", "-x", "c", "-", "-o", tmp_path / "fit", "-lm"]
    subprocess.run(build, input=source.encode(), check=True)
    assert [float(line) for line in subprocess.check_output([tmp_path / "fit"]).split()] == expected


def evaluated(formula, place):
    function = formulas.Parser().ast(formula)[1].compile()
    return float(np.ravel(function(*(place["ABC".index(cell[0])] for cell in function.inputs)))[0])


@pytest.mark.filterwarnings("ignore")
def test_excel(case):
    analysis, x, expected = case
    formula = as_code(analysis, "excel")
    assert [evaluated(formula, place) for place in x.T.tolist()] == expected


@pytest.mark.filterwarnings("ignore")
def test_excel_survives_overflow():
    x = np.linspace(0, 1000, 2001)
    analysis = analyse(curve(Equation("a/(1 + exp(-k*(x - x0)))"), x, (1 + np.tanh(x - 800)) / 2))
    values = [evaluated(as_code(analysis, "excel"), [place]) for place in (0, 800, 1000)]
    assert values == pytest.approx([0, 0.5, 1], abs=1e-9)


def test_excel_counts_dates_its_own_way():
    project = curve(Polynomial(1), [19723.0, 19724], [5.0, 7])  # from 2024-01-01, serial 45292
    table = project.source.table
    dated = replace(table, columns=(replace(table.columns[0], kind="date"), table.columns[1]))
    project = Project.of(replace(project.source, table=dated), project.roles, spec=project.spec)
    assert evaluated(as_code(analyse(project), "excel"), [45294]) == pytest.approx(9)


def test_a_formula_too_long_for_excel_is_refused():
    with pytest.raises(ExportError, match="8,192"):
        as_code(analyse(curve(Gaussian(200))), "excel")


def test_latex_keeps_users_text_in_comments_and_its_braces_balanced(case):
    text = as_code(case[0], "latex")
    body = "\n".join(line for line in text.splitlines() if not line.startswith("%"))
    assert "import" not in body
    assert body.count("{") == body.count("}")
    assert body.count(r"\left") == body.count(r"\right")


def sheet(project, kind):
    stream = io.BytesIO()
    write_sheet(analyse(project), kind, stream)
    return list(csv.reader(io.StringIO(stream.getvalue().decode("utf-8-sig"))))


@pytest.mark.parametrize(("separator", "start"), [(",", '\ufeff"term"'), ("\t", '"term"')])
def test_only_csv_has_a_byte_order_mark(separator, start):
    stream = io.BytesIO()
    write_sheet(analyse(PROJECTS["polynomial"]), "weights", stream, separator)
    assert stream.getvalue().decode().startswith(start)


def test_the_curve_has_its_bands_at_full_precision():
    header, *rows = sheet(PROJECTS["gaussian"], "curve")
    values = np.array(rows, float).T
    predicted = analyse(PROJECTS["gaussian"]).predict_intervals(values[0])
    assert header[2:4] == ["95% confidence low", "95% confidence high"]
    assert np.array_equal(values[1:], [predicted.y, *predicted.confidence, *predicted.prediction])


def test_points_say_how_they_were_edited_and_names_stay_text():
    project = named(curve(Polynomial(0), [1.0, 2, 3], [1.0, 2, 9]), "=1+1")
    data = project.data.added(np.array([[5.0]]), np.array([3.0])).excluding(np.array([2]))
    assert sheet(project.with_data(data), "points") == [
        ["'=1+1x", "'=1+1y", "fit", "residual", "used", "edit", "note"],
        ["1", "1", "2", "-1", "yes", "", "data edited: 1 added, 1 excluded"],
        ["2", "2", "2", "0", "yes", "", ""],
        ["3", "9", "2", "7", "no", "", ""],
        ["5", "3", "2", "1", "yes", "added", ""],
    ]


def test_a_term_that_starts_like_a_formula_stays_text():
    assert [row[0] for row in sheet(curve(Custom("-x, x^2")), "weights")] == [
        "term",
        "bias",
        "'-x",
        "x^2",
    ]
