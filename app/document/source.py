"""A table, with where it came from."""

from dataclasses import dataclass, field
from pathlib import Path

from app.document.table import ReadOptions, Table
from core.data.population import Population


@dataclass(frozen=True, eq=False)
class Source:
    table: Table
    measured: bool = True  # False for examples and the empty canvas
    path: Path | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    hint: str = ""
    population: Population | None = None  # that the table is a sample of
    axes: object = field(default_factory=object)  # a like sample keeps it, and so keeps the view
    controls: tuple[str, ...] = ()  # that Present keeps, by accessible name; () is the usual set
    more_paths: tuple[Path, ...] = ()  # of the other files, where several were joined

    @property
    def paths(self) -> tuple[Path, ...]:
        return (self.path, *self.more_paths) if self.path else ()
