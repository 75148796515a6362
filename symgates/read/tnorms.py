"""A t-norm by name, or as an expression in a and b that has to obey the laws."""

import re

from symgates.algebra.calculi import TNORMS, Calculus, spelling_of, with_tnorm
from symgates.algebra.printer import number_text
from symgates.algebra.relations import Relation
from symgates.algebra.simplify import arithmetic
from symgates.algebra.terms import ONE, ZERO, Term, parameter, replaced
from symgates.decide.points import point_text
from symgates.decide.procedure import UNDECIDED, decide, undefined_at
from symgates.errors import InputError, unknown
from symgates.notation.meaning import Reader

_A, _B, _C = map(parameter, "abc")


def read_tnorm(text: str) -> Calculus:
    name = {"minimum": "min"}.get(spelling_of(text), spelling_of(text))
    if name in TNORMS:
        return with_tnorm(name, TNORMS[name])
    if re.fullmatch(r"[^\W\d]{3,}(-\w{2,})*", name):
        raise unknown("t-norm", text, TNORMS)
    tnorm = Reader(arithmetic(), known=("a", "b")).term(text)
    _require_laws(tnorm)
    return with_tnorm(text.strip(), tnorm)


def _require_laws(tnorm: Term) -> None:
    def t(x: Term, y: Term) -> Term:
        return replaced(tnorm, {_A: x, _B: y})

    if (point := undefined_at(tnorm)) is not None:
        raise InputError(f'it divides by 0 at {point_text(point)}. Guard it, as in "0 if a*b == 0 else …".')
    laws: dict[tuple[str, str], list[Relation]] = {  # each claim, and then its premises
        ("1 is its unit", "T(a, 1) = a"): [Relation(t(_A, ONE), "==", _A)],
        ("it is commutative", "T(a, b) = T(b, a)"): [Relation(t(_A, _B), "==", t(_B, _A))],
        ("it is a degree", "T(a, b) >= 0"): [Relation(t(_A, _B), ">=", ZERO)],
        ("it is monotone", "T(a, b) <= T(a, c)"): [
            Relation(t(_A, _B), "<=", t(_A, _C)),
            Relation(_B, "<=", _C),
        ],
        ("it is associative", "T(T(a, b), c) = T(a, T(b, c))"): [
            Relation(t(t(_A, _B), _C), "==", t(_A, t(_B, _C)))
        ],
    }
    for (law, statement), (claim, *premises) in laws.items():
        verdict, found = decide(claim, arithmetic().assuming(*premises))
        if found is not None:
            sides = f"{number_text(found.left)} against {number_text(found.right)}"
            raise InputError(
                f"this is no t-norm: {statement} fails at {point_text(found.values)}, with {sides}."
            )
        if verdict == UNDECIDED:
            raise InputError(f"it could not be proved in time that {law}, and results would rest on that.")
