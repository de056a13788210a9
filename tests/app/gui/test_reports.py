"""Copy report, Copy equation, and the report as a PDF."""

import threading

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication, QTextDocument

from app.document.examples import EXAMPLES
from app.document.generated import generated
from app.io.export.plain_formula import as_plain_formula
from app.pipeline import analyse
from app.report import summary
from core.formula import evaluate, parse_formula
from core.formula.inputs import symbols
from core.functions.bases import FAMILIES
from core.functions.equation import Equation
from tests.app.gui.pdf import Pdf
from tests.support import noisy_sine

X, Y = noisy_sine()
DECAY = 5 * np.exp(-X / 3) + 0.05 * np.random.default_rng(0).normal(size=len(X))


@pytest.fixture
def page(command, tmp_path, qapp):
    """The text of `--report`, which must be one page with nothing off its edge."""

    def run(*arguments):
        outcome = command(*arguments, "--report", tmp_path / "report.pdf")
        assert (outcome.status, outcome.out) == (0, ""), outcome.err
        pdf = Pdf(tmp_path / "report.pdf")
        assert len(pdf.pages) == 1
        assert (pdf.reach < pdf.pages[0] - 40).all()
        return pdf.text

    return run


def test_the_report_has_the_fits_numbers_as_text_and_as_a_table(user, table, monkeypatch):
    def spy(analysis):
        threads.append(threading.current_thread())
        return report_of(analysis)

    threads, report_of = [], summary.report_of
    monkeypatch.setattr(summary, "report_of", spy)
    user.drop(table(**{"t (s)": X, "<b>U (V)": DECAY}))
    user.store.edit(user.store.project.with_data(user.data.excluding(np.array([2, 5]))), "Exclude")
    user.choose("Copy report")
    copied, final = QGuiApplication.clipboard().mimeData(), user.store.fitter.final
    rows = {row[0]: row[1:] for row in (line.split("\t") for line in copied.text().splitlines())}
    value, error, interval = rows["τ (s)"]
    assert float(value) == pytest.approx(final.weights[1], abs=1e-3)
    assert float(error) == pytest.approx(final.std_errors[1], rel=0.05)
    assert [*map(float, interval.split(" to "))] == pytest.approx(final.intervals[1], abs=1e-3)
    assert rows["Exclusions"] == ["2 points excluded (lines 4 and 7)."]
    assert rows["Data"] == ["data.csv: 58 points fitted"]
    assert "half_life (s)" in rows
    rich = QTextDocument()
    rich.setHtml(copied.html())
    assert "<table" in copied.html()
    assert {"<b>U", value} <= set(rich.toPlainText().split())
    assert threads != [threading.main_thread()]


def test_no_cell_of_a_report_runs_in_a_spreadsheet(user, table):
    names = np.repeat(["=1+1", "@a", "-b"], 10)
    user.drop(table("=x.csv", x=np.tile(X[::6], 3), y=-5 - Y[:30], kind=names))
    user.pick("Group", "kind")
    user.pick("Basis", "Polynomial")
    user.choose("Copy report")
    copied = QGuiApplication.clipboard().mimeData()
    cells = copied.text().replace("\n", "\t").split("\t")
    assert {"'=1+1", "'@a", "'-b"} <= set(cells)
    assert all(float(cell) <= 0 for cell in cells if cell.startswith(("=", "+", "-", "@")))
    assert ">=" not in copied.html()


def test_the_window_saves_the_page(user, save_as):
    user.choose("Dark theme")
    user.example("Moons")
    path = save_as("report.pdf")
    user.choose("Report as PDF")
    assert "logistic regression" in Pdf(path).text


@pytest.mark.parametrize(
    ("call", "said", "unsaid"),
    [
        ("--count 9 --basis spline", "Bayesian evidence", "search"),
        ("--degree 5 --noise equal", "unweighted linear least squares", "penalty"),
        ("--degree 5 --penalty lasso", "cross-validation", "95% intervals"),
        ("--degree 5 --noise outliers --level 90", "Huber's loss", "95%"),
        ("--degree 5 --noise correlated", "generalised least squares", "unweighted"),
        ("--degree 1", "correlated noise found in the residuals", "generalised"),
        ("--degree 5 --sigma s", "scale σ to the scatter", "absolute"),
        ("--degree 5 --sigma s --absolute-sigma", "(normal) and take σ as absolute", "Student"),
        ("--degree 5 --sigma s --sigma-x s", "orthogonal distance", "least squares"),
        ("--degree 5 --solver batch --steps 3", "stopped short", "intervals are"),
        ("--equation a*exp(-x/b) --noise equal", "intervals are profile", "Wald"),
        ("--equation a*exp(-x/b) --fix b=3", "b fixed at 3", "search"),
        ("--degree 1 --group step(x-5)", "each of 2 groups separately", "jointly"),
        ("--best --range 2 7", "automatic search", "no point was edited"),
    ],
)
def test_the_method_follows_the_fit(page, table, call, said, unsaid):
    text = page(table(x=X, y=DECAY, s=0.04 + X / 900), "--x=x", "--y=y", *call.split())
    assert said in text
    assert unsaid not in text


def test_a_long_report_is_cut_to_its_page(page, table):
    many = table(**{"x": X, "y" * 900: Y, "g": np.arange(60) % 15})
    assert "more" in (text := page(many, "--x=1", "--y=2", "--basis=gaussian", "--count=80"))
    assert "is cut" in text
    for degree in (5, 8, 12):
        text = page(many, "--x=1", "--y=2", "--group=g", "--degree", degree, "--lambda=1")
        assert "is cut" in text
        assert "Method" in text


def test_the_report_needs_its_own_pdf(command, table, tmp_path):
    path, pdf = table(x=X, y=Y), tmp_path / "a.pdf"
    for wrong in (["a.png"], [pdf, "--plot", pdf], [pdf, path]):
        assert command(path, "--report", *wrong).status == 2


def test_copy_equation_copies_the_equation_in_its_own_words(user):
    project = generated("", "", {"t": X, "y": DECAY - 1}).with_function(Equation("a*exp(k*t) + c"))
    user.store.open(project, "Open")
    user.settle()
    user.press("Copy equation")
    a, k, c = user.fit.weights.tolist()
    assert QGuiApplication.clipboard().text() == f"y = {a!r}*exp({k!r}*t) - {-c!r}"


def projects():
    for offset in (0, 2020):
        curve = generated("", "", {"x": X + offset, "y": Y})
        yield from (curve.with_family(name) for name in FAMILIES)
        yield curve.with_function(FAMILIES["polynomial"](25))
    yield from (example.project() for example in EXAMPLES["Classes"])


def test_the_copied_formula_gives_the_fit():
    for analysis in map(analyse, projects()):
        x = analysis.data.base.points.x
        known = dict(zip(symbols(len(x)), x, strict=True))
        for line in as_plain_formula(analysis).splitlines():
            name, formula = line.split(" = ")
            known[name] = evaluate(parse_formula(formula, limited=False), known)
        assert known[name] == pytest.approx(analysis.predict(x.T), abs=1e-8)
