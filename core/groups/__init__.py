"""One model fitted to several groups of points, apart or with shared parameters."""

from core.groups.result import Difference, GroupsResult
lazy from core.groups.problem import GroupsProblem

__all__ = ["Difference", "GroupsProblem", "GroupsResult"]
