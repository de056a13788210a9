"""The sentence that says which parameters differ between the groups."""

from functools import partial

from app.gui.state.jobs import Worker, debounce
from app.gui.state.reactive import Observable, Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import Label, describe
from app.pipeline import Analysis
from app.report.groups import differences_sentence
from core.groups import GroupsResult

_PAUSE = 0.15  # seconds; so that the joint fits do not slow a drag
_MOST_ON_OWN_LINES = 4
_TIP = (
    "For each parameter, the F test of one value for all the groups against a value for each. "
    "A large p does not prove that they are equal."
)


class Differences(Label):
    _sentence = Observable[str | None]()  # None until it is known

    def __init__(self, store: Store) -> None:
        super().__init__(role="finding", wraps=True)
        describe(self, "Differences", _TIP)
        self._store, self._worker = store, Worker(store.jobs)
        self._compared: GroupsResult | None = None
        self._worker.cancelled.connect(partial(setattr, self, "_sentence", ""))
        Redraw(self, self._draw)

    def _draw(self) -> None:
        project, analysis = self._store.project, self._store.analysis
        is_current = analysis is not None and analysis.project.has_same_fit_as(project)
        groups = analysis.groups if analysis and is_current and analysis.final else None
        if groups is not self._compared:
            self._worker.drop()
            self._compared, self._sentence = groups, None
            if analysis and groups:
                work = partial(_compare, analysis)
                self._worker.run(work, partial(setattr, self, "_sentence"), "Comparing the groups")
        if (sentence := self._sentence) is None:
            is_coming = analysis and analysis.groups and (self.text() or not project.spec.basis)
            sentence = "Comparing the groups…" if is_coming else ""
            # It keeps its lines, so that what is below does not jump during a drag.
            sentence += "\n" * self.text().count("\n") if sentence else ""
        self.say(sentence)


def _compare(analysis: Analysis) -> str:
    debounce(_PAUSE)
    sentence = differences_sentence(analysis)
    return sentence.replace("; ", ";\n") if sentence.count(";") < _MOST_ON_OWN_LINES else sentence
