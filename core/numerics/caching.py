"""Memoisation whose results are freed with the data that they were derived from."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

_ENTRIES = "cached results"


def cached_on_data[Cached: Callable[..., Any]](size: int) -> Callable[[Cached], Cached]:
    """As `lru_cache`, but kept on the first argument, or on its `cache_owner` if it has one.

    Every edited version of a dataset has one owner, so the undo history holds no results.
    """

    def decorate(function: Cached) -> Cached:
        @wraps(function)
        def cached(first: Any, *rest: Any) -> Any:
            owner = getattr(first, "cache_owner", first)
            entries = vars(owner).setdefault(_ENTRIES, {}).setdefault(function, {})
            key = rest if owner is first else (first, *rest)  # an owner must not refer to itself
            value = entries.get(key, entries)
            if value is entries:
                value = function(first, *rest)
            entries.pop(key, None)
            entries[key] = value
            for oldest in list(entries)[:-size]:
                entries.pop(oldest, None)
            return value

        return cast(Cached, cached)

    return decorate


def clear_cache(owner: object) -> None:
    vars(owner).pop(_ENTRIES, None)
