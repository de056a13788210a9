"""Run exported code at the points `x`, one input a row."""

import ast
import math
import re
import runpy
import subprocess
from decimal import ROUND_DOWN, Context

import numpy as np
from scipy import special

from core.formula import evaluate, parse_formula
from core.formula.inputs import symbols


def run_python(text, x, folder):
    (folder / "fit.py").write_text(text, encoding="utf-8")
    return runpy.run_path(str(folder / "fit.py"))["predict"](*x)


def run_c(text, x, folder):
    arguments = ", ".join(f"x[{i}]" for i in range(len(x)))
    main = f"""#include <stdio.h>
    int main(void) {{
        double x[{len(x)}], y;
        while (fread(x, sizeof x, 1, stdin)) y = predict({arguments}), fwrite(&y, 8, 1, stdout);
    }}"""
    build = ["cc", "-std=c99", "-x", "c", "-", "-o", folder / "fit", "-lm"]
    subprocess.run(build, input=f"{text}\n{main}\n".encode(), check=True)
    return np.frombuffer(subprocess.check_output([folder / "fit"], input=x.T.tobytes()))


def _compared(compare):
    return lambda a, b: np.where(np.isnan(a + b), np.nan, compare(a, b))


def _power(a, b):
    """numpy 2.0's power can miss a square by a rounding, which a C library's does not."""
    return np.where(b == 2, a * a, np.power(a, b))


_EXCEL = {
    **{name.upper(): getattr(np, name) for name in ("exp", "sqrt", "abs", "sign", "log10")},
    **{name.upper(): getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"A{name.upper()}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "cosh")},
    "LN": np.log,
    "LOG": lambda a, base: np.log(a) / np.log(base),
    "ERF": special.erf,
    "ERFC": special.erfc,
    "MIN": np.minimum,
    "MAX": np.maximum,
    "MOD": np.mod,
    "PI": lambda: math.pi,
    "NA": lambda: math.nan,
    "IF": lambda test, a, b: np.where(np.isnan(test), np.nan, np.where(test, a, b)),
    "IFERROR": lambda a, b: np.where(np.isnan(a), b, a),
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: lambda a, b: np.where(np.isnan(a + b) | ((a == 0) & (b == 0)), np.nan, _power(a, b)),
    ast.Eq: _compared(np.equal),
    ast.Lt: _compared(np.less),
    ast.Gt: _compared(np.greater),
    ast.GtE: _compared(np.greater_equal),
}


def run_excel(text, x, folder=None):
    """By Excel's rules: numbers are cut to 15 digits, and infinity and 0^0 are errors (NaN)."""
    source = re.sub(r"(?<!>)=", "==", text[1:]).replace("^", "**")

    def value(node):
        match node:
            case ast.Constant():
                return np.float64(Context(15, ROUND_DOWN).create_decimal(repr(node.value)))
            case ast.Name():
                return x[ord(node.id[0]) - ord("A")]
            case ast.UnaryOp(ast.USub(), operand) if source[node.col_offset + 1] == "(":
                return -value(operand)
            case ast.UnaryOp(ast.USub(), ast.Constant() | ast.Call() as operand):
                return -value(operand)
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                result = _EXCEL[type(operator)](value(left), value(right))
            case _:
                result = _EXCEL[node.func.id](*map(value, node.args))
        return np.where(np.isinf(result), np.nan, result)

    with np.errstate(all="ignore"):
        return value(ast.parse(source, mode="eval").body)


_FROM_LATEX = {
    r"(?<=\d) \\times 10\^\{(-?\d+)\}": r"e\1",
    r"\\log_\{(\d+)\}": r"log\1",
    r"_\{(\d+),(\d+)\}": r"\1_\2",
    r"_\{(\d+)\}": r"\1",
    r"\\operatorname\{H\}": "step",
    r"\\(?:operatorname|mathrm)\{(.*?)\}": r"\1",
    r"\\left\|": "abs(",
    r"\\right\|": ")",
    r"\\left|\\right": "",
    r"\\cdot": "*",
    r"\\": "",
}


def _typed(latex):
    while (start := latex.rfind(r"\frac")) >= 0:
        depths = np.cumsum([(c == "{") - (c == "}") for c in latex[start + 5 :]])
        middle, end = np.flatnonzero(depths == 0)[:2] + start + 6
        latex = f"{latex[:start]}({latex[start + 5 : middle]}/{latex[middle:end]}){latex[end:]}"
    for pattern, replacement in _FROM_LATEX.items():
        latex = re.sub(pattern, replacement, latex)
    return latex.strip()


def run_latex(text, x, folder=None):
    """Each row is turned back into a typed formula."""
    body = re.search(r"^\\begin\{align\*\}(.*)\\end\{align\*\}", text, re.S | re.M)[1]
    rows = {}
    for row in body.split("\\\\"):
        if "&=" in row:
            name, row = row.split("&=")
        rows.setdefault(_typed(name), []).append(parse_formula(_typed(row.replace("&\\quad", ""))))

    class Values(dict):
        def __contains__(self, name):
            return name != "pi"

        def __missing__(self, name):
            self[name] = sum(evaluate(term, self) for term in rows[name])
            return self[name]

    return Values(zip(symbols(len(x)), x, strict=True))["p" if "p" in rows else "y"]


RUNNERS = {"python": run_python, "c": run_c, "excel": run_excel, "latex": run_latex}
