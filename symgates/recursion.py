"""Memoised recursion of any depth, within Python's own limit on the stack."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial, wraps
from typing import Any, TypeVar

Method = TypeVar("Method", bound=Callable[..., Any])

_DEEPEST = 100  # calls, of up to four frames each


class Memo(defaultdict[Any, dict[Any, Any]]):
    """The results of the `remembered` methods of objects that call each other. One thread uses it at a time."""

    depth = 0

    def __init__(self) -> None:
        super().__init__(dict)


class _TooDeep(Exception):
    """Gathers the calls that were given up, the deepest first."""

    def __init__(self) -> None:
        self.calls: list[Callable[[], Any]] = []


def remembered(method: Method) -> Method:
    """Keep the results of a pure method in `self.memo`.

    A call that lies too deep unwinds the stack and is made first. Each of its callers then starts again, once.
    """

    @wraps(method)
    def wrapper(self: Any, *args: Any) -> Any:
        memo, key = self.memo, args if args[1:] else args[0]
        known = memo[method, self]
        if (result := known.get(key)) is not None:
            return result
        if not memo.depth:
            return _run(memo, partial(wrapper, self, *args))
        memo.depth += 1
        try:
            if memo.depth > _DEEPEST:
                raise _TooDeep
            result = known[key] = method(self, *args)
        except _TooDeep as deeper:
            deeper.calls.append(partial(wrapper, self, *args))
            raise
        memo.depth -= 1
        return result

    return wrapper  # type: ignore[return-value]


def _run(memo: Memo, first: Callable[[], Any]) -> Any:
    pending = [first]
    while pending:
        memo.depth = 1
        try:
            result = pending.pop()()
        except _TooDeep as deeper:
            pending += reversed(deeper.calls)
        finally:
            memo.depth = 0
    return result
