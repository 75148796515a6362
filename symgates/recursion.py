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
    """Carries the call at which the stack was given up."""


def remembered(method: Method) -> Method:
    """Keep the results of a pure method in `self.memo`.

    A call that lies too deep unwinds the stack and is made first. Its callers then start again and find it done.
    """

    @wraps(method)
    def wrapper(self: Any, *args: Any) -> Any:
        memo = self.memo
        result = memo.get((method, self, args))
        if result is not None:
            return result
        if not memo.depth:
            return _run(memo, (method, self, args))
        if memo.depth > _DEEPEST:
            raise _TooDeep(method, self, args)
        memo.depth += 1
        result = memo[method, self, args] = method(self, *args)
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
            pending.append(deeper.args)
        finally:
            memo.depth = 0
    return memo[first]
