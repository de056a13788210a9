"""Fit each group by itself. What an edit does not touch is not fitted again."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from core.data.dataset import BasePoints, Dataset, whole_sample
from core.data.domain import Domain
from core.data.points import Sample
from core.data.sampling import FEW_POINTS, domain_of
from core.errors import FitError
from core.fitting import FitProblem
from core.functions.equation import Equation, bind_equation
from core.functions.predictor import Fit
from core.groups.result import Outcome
from core.models import Model
from core.numerics.caching import cached_on_data
from core.numerics.progress import part_of_work
from core.result import FitResult
from core.solvers.nonlinear.batch import fit_batch
from core.solvers.nonlinear.fitting import fit_each, fit_from_found

_BETTER = 1e-4  # relative, in RSS
_MOST_WITH_RIVALS = 16  # groups; a rival takes a fit of its own in each


class Group(NamedTuple):
    """The points of a group at which the function has a value."""

    data: Dataset
    notices: tuple[str, ...]
    sample: Sample
    domain: Domain

    @staticmethod
    def of(part: FitProblem, parameters: int) -> Group | FitError:
        """It needs a point for each of so many parameters."""
        try:
            data, notices = part.screened()
        except FitError as error:
            return error
        if (count := data.count) < parameters:
            points = "1 point is" if count == 1 else f"{count} points are"
            return FitError(f"Its {points} too few for {parameters} parameters.")
        sample = whole_sample(data)
        return Group(data, notices, sample, domain_of(sample, part.model.bias, part.names, ()))


@dataclass
class _Memo:
    """A place in a cache, to be filled once many such have been worked out together."""

    fit: Fit | FitError | None = None
    outcome: Outcome | None = None


def stages_apart(
    parts: list[FitProblem], pause: Callable[[], None] | None, is_dragging: bool
) -> Iterator[list[Outcome]]:
    """As `FitProblem.stages`. In a drag, a group's anchor is its own last final fit."""
    memos = [
        _result_memo(p.data, p.model, p.names, p.level, p.notices, p.candidates) for p in parts
    ]
    found = {index: memo.outcome for index, memo in enumerate(memos) if memo.outcome}
    pending = {
        n: replace(part, notices=()) if part.notices else part
        for n, part in enumerate(parts)
        if n not in found
    }
    anchors = {index: _anchor(part) if is_dragging else None for index, part in pending.items()}

    def finish(group: int, outcome: Outcome) -> None:
        found[group] = outcome = _with_notices(outcome, parts[group])
        if isinstance(outcome, FitError) or outcome.final:
            memos[group].outcome = outcome
        if isinstance(outcome, FitResult) and outcome.final:
            _last_memo(parts[group].data.base, outcome.model).fit = outcome.fit

    def every() -> list[Outcome]:
        return [found[index] for index in range(len(parts))]

    def solve(groups: list[int]) -> None:
        solved = _solved({n: pending[n] for n in groups if not anchors[n]})
        for step, group in enumerate(groups):
            part, plain = pending[group], solved.get(group)
            if len(parts) > _MOST_WITH_RIVALS and part.candidates:
                part = replace(part, candidates=part.candidates[:1])
            with part_of_work(step, len(groups)):
                is_lazy = pause is None  # the window must not find work left for its own thread
                finish(group, _outcome(part, anchors[group], plain, is_lazy))

    large = [n for n, part in pending.items() if pause and part.data.count > FEW_POINTS]
    solve([index for index in pending if index not in large])
    if large and pause:
        previews = {n: _previews(pending[n], anchors[n]) for n in large}
        while newer := {n: r for n, each in previews.items() if (r := next(each, None))}:
            found |= {n: _with_notices(each, parts[n]) for n, each in newer.items()}
            if len(found) == len(parts):
                yield every()
        if len(found) == len(parts) and all(anchors[index] for index in large):
            return  # a pass over every point would only hold up the drag
        pause()
        solve(large)
    yield every()


def plain_fits(equation: Equation, groups: Sequence[Group]) -> list[Fit | FitError]:
    """By least squares, with nothing shared. `found` is one more start, which cannot trap."""
    equation = equation.unshared()
    memos = [_fit_memo(group.sample, equation, group.domain) for group in groups]
    pending = [(memo, group) for memo, group in zip(memos, groups, strict=True) if not memo.fit]
    if pending:
        fresh, unfitted = equation.for_other_data(), [group for _, group in pending]
        _, _, samples, domains = zip(*unfitted, strict=True)
        batch = fit_batch(bind_equation(fresh, domains[0].names), samples, domains)
        doubtful = [group for group, fit in zip(unfitted, batch, strict=True) if not fit]
        searched = _searched(equation, doubtful)
        for (memo, _), fit in zip(pending, batch, strict=True):
            memo.fit = fit or next(searched)
    return [memo.fit for memo in memos if memo.fit]


def _searched(equation: Equation, groups: list[Group]) -> Iterator[Fit | FitError]:
    samples, domains = [each.sample for each in groups], [each.domain for each in groups]
    fits = fit_each(equation.for_other_data(), samples, domains)
    for fit, sample, domain in zip(fits, samples, domains, strict=True):
        try:
            if isinstance(fit, Fit) and (known := fit_from_found(equation, sample, domain)):
                fit = known if known.loss < fit.loss * (1 - _BETTER) else fit
        except FitError as error:
            fit = error
        yield fit


def _solved(parts: dict[int, FitProblem]) -> dict[int, Fit | FitError]:
    """An equation's plain fits; nothing for a basis, which needs no search."""
    first = next(iter(parts.values()), None)
    if first is None or not isinstance(equation := first.model.function, Equation):
        return {}
    size = len(bind_equation(equation, first.names).unlocked)
    groups = {index: Group.of(part, size) for index, part in parts.items()}
    usable = {index: group for index, group in groups.items() if isinstance(group, Group)}
    fits = dict(zip(usable, plain_fits(equation, [*usable.values()]), strict=True))
    return {n: each if isinstance(each, FitError) else fits[n] for n, each in groups.items()}


def _outcome(
    part: FitProblem, anchor: Fit | None, plain: Fit | FitError | None, is_lazy: bool
) -> Outcome:
    if isinstance(plain, FitError):
        return plain
    try:
        *_, last = part.stages(None, anchor, plain, is_lazy)
    except FitError as error:
        return error
    return last


def _with_notices(outcome: Outcome, part: FitProblem) -> Outcome:
    """Those on the whole table, which are no part of a group's own failure."""
    if isinstance(outcome, FitError) or not (part.notices or part.candidates):
        return outcome
    notices = part.notices + outcome.data_notices
    return replace(outcome, data_notices=notices, candidates=part.candidates)


class _Paused(Exception):
    pass


def _previews(part: FitProblem, anchor: Fit | None) -> Iterator[Outcome]:
    def stop() -> None:
        raise _Paused

    try:
        with suppress(_Paused):
            yield from part.stages(stop, anchor)
    except FitError as error:
        yield error


def _anchor(part: FitProblem) -> Fit | None:
    fit = _last_memo(part.data.base, part.model).fit
    return fit if isinstance(fit, Fit) else None


@cached_on_data(2)
def _result_memo(data: Dataset, *settings: object) -> _Memo:
    return _Memo()


@cached_on_data(2)
def _fit_memo(sample: Sample, equation: Equation, domain: Domain) -> _Memo:
    return _Memo()


@cached_on_data(2)
def _last_memo(base: BasePoints, model: Model) -> _Memo:
    return _Memo()
