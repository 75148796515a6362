"""What `set` puts in place of parameters."""

from collections.abc import Mapping

from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import KEPT, PARAMETER, Term, parameter, subterms
from symgates.errors import InputError, listed


class Settings(dict[Term, Term]):
    """The replacement of each parameter that is set. In `stated`, one value may still use another."""

    stated: Mapping[str, Term] = {}

    @classmethod
    def of(cls, stated: Mapping[str, Term], algebra: Algebra) -> "Settings":
        settings = cls({parameter(name): _resolved(name, stated, (), algebra) for name in stated})
        settings.stated = stated
        return settings


def _resolved(name: str, values: Mapping[str, Term], path: tuple[str, ...], algebra: Algebra) -> Term:
    if name in path or len(path) > 50:
        raise InputError(f"set: the values of {listed(path)} depend on each other. Use new names in them.")
    kept = {part: part.args[0] for part in subterms([values[name]]) if part.op == KEPT}
    used = [part for part in subterms([values[name]], kept) if part.op == PARAMETER and part.value != name]
    path = (*path, name)
    others = {part: _resolved(part.value, values, path, algebra) for part in used if part.value in values}
    return algebra.rebuild(values[name], kept | others)
