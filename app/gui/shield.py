"""Keep an error in a Qt override from killing the process.

On Python 3.11, PySide6 (6.11.3 and 6.12.1 at least) crashes when an exception raised by C code,
such as math.log(0), leaves an override without having passed through any handler.
"""

import sys
from collections.abc import Callable
from functools import wraps
from inspect import isfunction
from typing import Any, TypeVar

Class = TypeVar("Class", bound=type)


def overrides(cls: type) -> list[str]:
    qt = [base for base in cls.__mro__ if base.__module__.startswith("PySide6")]
    own = (name for name, value in vars(cls).items() if isfunction(value) and name[0] != "_")
    return [name for name in own if any(hasattr(base, name) for base in qt)]


def shielded(cls: Class) -> Class:
    if sys.version_info < (3, 12):
        for name in overrides(cls):
            setattr(cls, name, _with_a_handler(vars(cls)[name]))
    return cls


def _with_a_handler(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def handled(*arguments: Any, **keywords: Any) -> Any:
        try:
            return method(*arguments, **keywords)
        except Exception:
            raise

    return handled
