"""Errors that name the place, the cause and the mend."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches


class InputError(ValueError):
    """Input that cannot be used as it stands. The command line exits with status 2."""


class LimitError(InputError):
    """Input past a stated limit."""


class AmbiguityError(InputError):
    """Input that has two readings. A reader that tries one meaning after another must not pass over it."""


class GateWarning(UserWarning):
    """A gate that is valid but probably not what its author meant."""


_is_quiet = ContextVar("is_quiet", default=False)


def warn(message: str) -> None:
    if not _is_quiet.get():
        warnings.warn(message, GateWarning, 3)


@contextmanager
def quietly() -> Iterator[None]:
    """No warnings about gates that symgates builds for its own use. Other threads keep theirs."""
    token = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(token)


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put `place` in front of the message of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        if place:
            error.args = (f"{place}: {error}",)
        raise


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one or else the choice."""
    options = list(known)
    folded = {option.casefold(): option for option in options}
    if nearest := get_close_matches(str(name).casefold()[:100], folded, n=1, cutoff=0.5):
        mend = f'Did you mean "{folded[nearest[0]]}"?'
    else:
        mend = f"Choose from {listed(options)}." if options else "There is none to choose from."
    return InputError(f'unknown {kind} "{brief(name)}". {mend}')


def listed(names: Iterable[object], most: int = 12) -> str:
    items = [brief(name) for name in names]
    return ", ".join(items[:most]) + (", …" if len(items) > most else "")


def brief(text: object, most: int = 80) -> str:
    """Users' text, cut to one short line for a message."""
    line = " ".join(str(text).split())
    return line if len(line) <= most else line[: most - 1] + "…"
