"""Memoised recursion of any depth, within Python's own limit on the stack."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

Method = TypeVar("Method", bound=Callable[..., Any])

_DEEPEST = 100  # calls, of up to four frames each


class Memo(dict[Any, Any]):
    """The results of the `remembered` methods of objects that call each other. One thread uses it at a time."""

    depth = 0


class _TooDeep(Exception):
    """Gathers the calls that were given up, the deepest first."""

    def __init__(self) -> None:
        self.calls: list[tuple[Any, ...]] = []


def remembered(method: Method) -> Method:
    """Keep the results of a pure method in `self.memo`.

    A call that lies too deep unwinds the stack and is made first. Each of its callers then starts again, once.
    """

    @wraps(method)
    def wrapper(self: Any, *args: Any) -> Any:
        memo, call = self.memo, (method, self, args)
        result = memo.get(call)
        if result is not None:
            return result
        if not memo.depth:
            return _run(memo, call)
        memo.depth += 1
        try:
            if memo.depth > _DEEPEST:
                raise _TooDeep
            result = memo[call] = method(self, *args)
        except _TooDeep as deeper:
            deeper.calls.append(call)
            raise
        memo.depth -= 1
        return result

    return wrapper  # type: ignore[return-value]


def _run(memo: Memo, first: tuple[Any, ...]) -> Any:
    pending = [first]
    while pending:
        method, owner, args = call = pending[-1]
        memo.depth = 1
        try:
            memo[call] = method(owner, *args)
            pending.pop()
        except _TooDeep as deeper:
            pending += reversed(deeper.calls)
        finally:
            memo.depth = 0
    return memo[first]
