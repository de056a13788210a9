"""The rows of a table of results: each parameter and derived quantity, in a scientist's words."""

import re
from typing import NamedTuple

from app.pipeline import Analysis
from app.report.laws import with_unit
from app.report.meanings import INTERCEPT, SLOPE, Meaning, meaning_in
from app.report.typeset import readable, shown_form
from core.formula import Name, derivative, names_in, parse_formula
from core.formula.tree import ONE
from core.functions.bases import Polynomial
from core.functions.equation.predictor import EquationPredictor
lazy from core.inference.derived import quantity_name

MOST_LISTED_GROUPS = 8
_ALWAYS_LISTED_GROUPS, _MOST_LISTED_ROWS = 4, 18


class Entry(NamedTuple):
    position: int  # among the weights, followed by the law's derived quantities
    term: str
    label: str
    meaning: Meaning = Meaning()
    tie: str = ""  # "locked" or "shared", if it has one value in every group


def entries_of(analysis: Analysis) -> list[Entry]:
    """In the order to read them: a numbered quantity follows the parameters of its own term."""
    predictor = analysis.fit.predictor
    if not isinstance(predictor, EquationPredictor):
        return _weights(analysis)
    named, locked = analysis.model.function.law, predictor.bound.locked
    shared = analysis.groups.shared if analysis.groups else ()
    formulas = dict(zip(analysis.terms, analysis.terms, strict=True))
    formulas |= {quantity_name(text): text for text in analysis.quantities}
    line, entries = _line_meanings(predictor), list[Entry]()
    for position, (term, formula) in enumerate(formulas.items()):
        is_derived = formula != term
        used = names_in(parse_formula(formula)).keys() & analysis.terms if is_derived else {term}
        free = used - locked.keys()
        tie = "locked" if not free else "shared" if free <= set(shared) else ""
        label, meaning = readable(term), line.get(term, Meaning())
        if named:
            label = with_unit(label.replace("_", " "), term, analysis.project)
            meaning = meaning_in(named.law, term)
        if is_derived:
            meaning = meaning._replace(sentence=f"{meaning.sentence}\n{readable(formula)}")
        own = [k for k, each in enumerate(entries) if _number(each.term) == _number(term) != ""]
        place = own[-1] + 1 if is_derived and own else len(entries)
        entries.insert(place, Entry(position, term, label, meaning, tie))
    return entries


def values_of(analysis: Analysis) -> list[tuple[float, float]]:
    """The value and standard error at each `Entry.position`."""
    weights, errors = (values.tolist() for values in analysis.estimates(shown_form(analysis)))
    derived = (analysis.derive(text, with_interval=False) for text in analysis.quantities)
    return [*zip(weights, errors, strict=True), *((each[0], each[1]) for each in derived)]


def listed_groups(analysis: Analysis) -> list[Analysis]:
    """The groups whose parameters are listed together; none if there are too many to read."""
    count = len(analysis.groups.names) if analysis.groups else 0
    if not 0 < count <= MOST_LISTED_GROUPS:
        return []
    groups = analysis.of_each_group
    if analysis.model.function.is_linear:
        return groups if all(map(is_plain_line, groups)) else []
    rows = (count + 1) * (len(analysis.terms) + len(analysis.quantities))
    return groups if count <= _ALWAYS_LISTED_GROUPS or rows <= _MOST_LISTED_ROWS else []


def is_straight_line(analysis: Analysis) -> bool:
    is_curve = analysis.data.inputs == 1 and not analysis.project.labels
    return is_curve and analysis.model.function == Polynomial(1)


def line_terms(analysis: Analysis) -> dict[str, Meaning]:
    """The meaning of each weight of a polynomial that is a straight line."""
    if not is_straight_line(analysis):
        return {}
    return dict(zip(analysis.terms, [INTERCEPT, SLOPE][-len(analysis.terms) :], strict=True))


def is_plain_line(analysis: Analysis) -> bool:
    return is_straight_line(analysis) and shown_form(analysis) == "plain"


def _weights(analysis: Analysis) -> list[Entry]:
    predictor = analysis.fit.predictor
    names, terms = predictor.weight_names, predictor.terms_in(shown_form(analysis))
    if is_plain_line(analysis):
        meanings = [INTERCEPT, SLOPE][-len(terms) :]
        return [
            Entry(k, terms[k], f"{names[k]}  {meaning.word}", meaning._replace(word=""))
            for k, meaning in enumerate(meanings)
        ]
    return [
        Entry(k, term, name)
        if term in (name, f"φ{k + 1 - predictor.domain.bias}")
        else Entry(k, term, f"{name}  {readable(term)}")
        for k, (name, term) in enumerate(zip(names, terms, strict=True))
    ]


def _line_meanings(predictor: EquationPredictor) -> dict[str, Meaning]:
    """Of an equation that is a straight line, however it was typed."""
    bound = predictor.bound
    if len(bound.parameters) > 2 or len(bound.variables) > 1:
        return {}
    roles = ((Name(bound.variables[0]), SLOPE), (ONE, INTERCEPT))
    found = {
        name: meaning
        for name in bound.parameters
        for slope, meaning in roles
        if derivative(bound.expression, name) == slope
    }
    return found if len(set(found.values())) == 2 else {}


def _number(name: str) -> str:
    return re.sub(r".*\D", "", name)
