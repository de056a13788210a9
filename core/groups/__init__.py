"""One model fitted to several groups of points, apart or with shared parameters."""

from core.groups.problem import GroupsProblem
from core.groups.result import Difference, GroupsResult

__all__ = ["Difference", "GroupsProblem", "GroupsResult"]
