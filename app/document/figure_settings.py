"""What a project remembers of its exported figure."""

import math
from dataclasses import dataclass, field, replace

from app.document.columns import Roles

MM_AN_INCH = 25.4
SIDES_MM = 25.0, 762.0  # the least and the greatest width or height
FONT_SIZES = 5.0, 36.0  # points
CORNERS = ("top left", "top right", "bottom left", "bottom right")
LEGEND_PLACES = ("auto", "above", "right", *CORNERS, "none")


@dataclass(frozen=True)
class AxisSettings:
    """What is empty or None follows the canvas. The ends are in the data's units."""

    title: str = ""
    low: float | None = None
    high: float | None = None
    logarithmic: bool | None = None

    def __post_init__(self) -> None:
        if not all(end is None or math.isfinite(end) for end in (self.low, self.high)):
            raise ValueError("the range of an axis is not finite")


@dataclass(frozen=True)
class FigureSettings:
    """A band that is None is drawn if the canvas draws it."""

    title: str = ""
    x: AxisSettings = field(default_factory=AxisSettings)
    y: AxisSettings = field(default_factory=AxisSettings)
    legend: str = "auto"
    legend_names: tuple[tuple[str, str], ...] = ()  # an entry's own name and its new one; "" hides
    width: float = 177.8  # mm, whatever unit the dialog shows
    height: float = 114.3
    in_inches: bool = False
    font_size: float = 9.0  # points
    dpi: float = 300.0  # of a PNG
    grid: bool = True
    confidence_band: bool | None = None
    prediction_band: bool | None = None
    equation: bool = True
    components: bool = False
    residuals: bool = False

    def __post_init__(self) -> None:
        if not all(SIDES_MM[0] <= side <= SIDES_MM[1] for side in (self.width, self.height)):
            raise ValueError(f"the figure's size is {self.width} by {self.height} mm")
        if not FONT_SIZES[0] <= self.font_size <= FONT_SIZES[1]:
            raise ValueError(f"the figure's font size is {self.font_size}")
        if not 0 < self.dpi < math.inf:
            raise ValueError(f"the figure's resolution is {self.dpi}")
        if self.legend not in LEGEND_PLACES:
            raise ValueError(f"the legend's place is {self.legend}")

    def name_of(self, entry: str) -> str:
        return dict(self.legend_names).get(entry, entry)

    def unnamed(self) -> FigureSettings:
        """Only the size and style, which suit any data."""
        return replace(self, title="", x=AxisSettings(), y=AxisSettings(), legend_names=())

    def following(self, old: Roles, new: Roles) -> FigureSettings:
        """Without the names and ranges of columns that are no longer shown."""
        (old_x, old_y), (new_x, new_y) = _axes(old), _axes(new)
        has_same_y = _target(old) == _target(new)
        has_same_groups = (old.groups, old.replicates) == (new.groups, new.replicates)
        return replace(
            self,
            title=self.title if has_same_y and old.x == new.x else "",
            x=self.x if old_x == new_x else AxisSettings(),
            y=self.y if old_y == new_y else AxisSettings(),
            legend_names=self.legend_names if has_same_y and has_same_groups else (),
        )


def _target(roles: Roles) -> tuple[object, ...]:
    return roles.every_y, roles.classes, roles.positive


def _axes(roles: Roles) -> tuple[object, ...]:
    """What each axis shows: x and y, two inputs, or the predicted y and the actual."""
    if len(roles.x) == 1:
        return roles.x[0], _target(roles)
    if len(roles.x) == 2:
        return roles.x
    return ("predicted", _target(roles)), ("actual", _target(roles))
