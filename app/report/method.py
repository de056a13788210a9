"""One sentence on how a fit was made, for a paper's methods."""

import math

import numpy as np

from app import VERSION
from app.pipeline import Analysis
from app.report.noise import found_noise
from app.report.numbers import percent, short
from app.report.typeset import readable
from core.data.sampling import FEW_POINTS
from core.inference.profile import FEW_PARAMETERS

_FITTED_BY = {
    "proportional": "iteratively reweighted least squares (sd proportional to the curve)",
    "counts": "iteratively reweighted least squares (sd proportional to the root of the curve)",
    "varying": "weighted least squares (sd estimated as a smooth function)",
    "correlated": "generalised least squares (exponentially correlated noise, by REML)",
    "outliers": "robust regression (Huber's loss)",
}
_FOUND = {
    "proportional": "proportional noise",
    "counts": "count-like noise",
    "varying": "unequal noise",
    "correlated": "correlated noise",
}


def method_sentence(analysis: Analysis, has_tests: bool = False) -> str:
    """`has_tests` says that differences between the groups are reported."""
    fitted = f"was fitted{_grouping(analysis)} by {_estimator(analysis)}"
    clauses = [
        f"The model{_choice(analysis)} {fitted}{_penalty(analysis)}{_descent(analysis)}"
        f" in BasisFit {VERSION}",
        _intervals(analysis),
    ]
    if has_tests:
        clauses.append("groups were compared by extra-sum-of-squares F tests")
    return "; ".join(clauses) + "."


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _is_searched(analysis: Analysis) -> bool:
    return any(map(analysis.project.is_using, analysis.project.candidates))


def _choice(analysis: Analysis) -> str:
    if analysis.project.has_winner:
        return ", which came first in an automatic search of these data,"
    return ", picked from an automatic search of these data," if _is_searched(analysis) else ""


def _grouping(analysis: Analysis) -> str:
    if analysis.groups is None:
        return ""
    count, shared = len(analysis.of_each_group), analysis.groups.shared
    if count == 1:
        return " to one group"
    if shared:
        return f" to {count:,} groups jointly, sharing {listed([*map(readable, shared)])},"
    return f" to each of {count:,} groups separately"


def _estimator(analysis: Analysis) -> str:
    project, likelihood = analysis.project, analysis.model.likelihood
    if project.roles.classes:
        return "logistic regression"
    bars = len(project.roles.error_bars)
    if bars > 1:
        return "orthogonal distance regression on the error bars in x and y"
    if likelihood.name in _FITTED_BY:
        return _FITTED_BY[likelihood.name] + (" with weights 1/σ²" if bars else "")
    kind = "linear" if project.spec.basis else "nonlinear"
    return f"{kind} least squares with weights 1/σ²" if bars else f"unweighted {kind} least squares"


def _penalty(analysis: Analysis) -> str:
    strengths = {each.lam for each in analysis.of_each_group}
    if not any(strengths):
        return ""
    penalty = analysis.model.penalty
    value = f"λ = {short(analysis.lam)}" if len(strengths) == 1 else "λ for each group"
    if analysis.project.spec.lam is None:
        value += ", chosen by " + ("cross-validation" if penalty.is_sparse else "Bayesian evidence")
    return f", under a {penalty.name} penalty ({value}),"


def _descent(analysis: Analysis) -> str:
    runs = [each.run for each in analysis.of_each_group if each.run]
    if not runs:
        return ""
    stop = "" if all(run.stop == "converged" for run in runs) else ", stopped short of the best fit"
    return f" using gradient descent ({analysis.project.descent.method.label}{stop})"


def _intervals(analysis: Analysis) -> str:
    project = analysis.project
    fits = [each for each in analysis.of_each_group if np.isfinite(each.std_errors).any()]
    if not fits:
        return "it gives no standard errors or intervals"
    facts = [f"are {_interval_kind(fits)}"]
    if project.roles.error_bars:
        absolute = project.options.absolute_sigma
        facts.append("take σ as absolute" if absolute else "scale σ to the scatter")
    if noisy := [each for each in fits if found_noise(each)]:
        kinds = {k for each in noisy for k in (each.noise, each.uncertainty.second_kind) if k}
        where = "" if len(noisy) == len(fits) else f" of {len(noisy):,} of the groups"
        found = f"{listed([_FOUND[k] for k in sorted(kinds)])} found in the residuals{where}"
        facts.append(f"allow (unlike the standard errors) for the {found}")
    if _is_searched(analysis):
        facts.append("take the model as given")
    return f"the parameters' {percent(analysis.level)} intervals {listed(facts)}"


def _interval_kind(fits: list[Analysis]) -> str:
    model = fits[0].model
    if not model.function.is_linear:
        is_expected = any(found_noise(each) or each.data.count > FEW_POINTS for each in fits)
        is_rough = is_expected or model.likelihood.reweights or len(fits[0].terms) > FEW_PARAMETERS
        return f"{'approximate ' if is_rough else ''}profile-likelihood intervals"
    distribution = "normal" if math.isinf(fits[0].uncertainty.dof) else "Student's t"
    if any(each.lam for each in fits):
        return f"Bayesian ({distribution}, with the penalty as the prior)"
    return f"Wald intervals ({distribution})"
