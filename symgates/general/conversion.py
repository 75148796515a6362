"""The parameters of one gate in terms of another's, such that both have the same table."""

from contextlib import suppress

from symgates.algebra.arithmetic import divide, subtract
from symgates.algebra.expansion import is_zero
from symgates.algebra.names import family_of, parts
from symgates.algebra.relations import Relation
from symgates.algebra.semiring import Algebra
from symgates.algebra.terms import ONE, ZERO, Term, parameter, parameters_of, replaced
from symgates.decide.procedure import PROVED, decide
from symgates.derive.entries import derive_table
from symgates.errors import InputError, LimitError, listed
from symgates.model.gate import Model

_MOST_ROWS = 1024


def conversion(source: Model, target: Model) -> tuple[dict[str, Term], list[Relation]]:
    """Each parameter of `target` in those of `source`, and what that needs of them. Every entry is proved equal."""
    shapes = [[len(it.states) for it in (*model.parents, model.output)] for model in (source, target)]
    if shapes[0] != shapes[1] or source.calculus != target.calculus:
        raise InputError(f"{source.name} and {target.name} need the same calculus, parents and states.")
    if source.row_count > _MOST_ROWS:
        raise LimitError(
            f"conversions are derived from tables of up to {_MOST_ROWS:,} rows. Use a smaller n."
        )
    unknowns = {parameter(name): parameter(f"{name}′") for name in target.parameters}  # the names may clash
    columns = zip(derive_table(source), derive_table(target), strict=True)
    pairs = dict.fromkeys(
        pair for given, sought in columns for pair in zip(given.terms(), sought.terms(), strict=True)
    )
    equations = [(given, replaced(sought, dict(unknowns))) for given, sought in pairs]
    algebra, solved = Algebra(source.calculus), dict[Term, Term]()
    while found := _solve_once(equations, set(unknowns.values()), solved, algebra):
        solved |= found
    if missing := [name.value for name, it in unknowns.items() if it not in solved]:
        raise InputError(f"the table of {source.name} does not settle {listed(missing)} of {target.name}.")
    values = {name: solved[it] for name, it in unknowns.items()}
    for given, sought in equations:
        if decide(Relation(given, "==", algebra.rebuild(sought, solved)), source.algebra).verdict != PROVED:
            raise InputError(f"no values were found at which {target.name} has the table of {source.name}.")
    needs = [it.map(lambda side: algebra.rebuild(side, values)) for it in target.algebra.assumptions]
    needs += [
        it for value in values.values() for it in (Relation(value, ">=", ZERO), Relation(value, "<=", ONE))
    ]
    extra = [it for it in dict.fromkeys(needs) if not source.algebra.order.entails(it)]
    return {name.value: value for name, value in values.items()}, [*source.algebra.assumptions, *extra]


def _solve_once(
    equations: list[tuple[Term, Term]], unknowns: set[Term], solved: dict[Term, Term], algebra: Algebra
) -> dict[Term, Term]:
    """The shortest value of each unknown that stands alone, and linearly, in some equation."""
    found: dict[Term, Term] = {}
    for given, sought in equations:
        left = [it for it in map(parameter, parameters_of(sought)) if it in unknowns and it not in solved]
        if len(left) == 1:
            with suppress(InputError):  # a division by 0: the equation is not linear in it
                low, high = (algebra.rebuild(sought, solved | {left[0]: end}) for end in (ZERO, ONE))
                direct = divide(subtract(given, low), subtract(high, low))
                opposite = subtract(ONE, divide(subtract(given, high), subtract(low, high)))
                value = min(found.get(left[0], direct), direct, opposite, key=lambda it: it.size)
                if is_zero(subtract(given, algebra.rebuild(sought, solved | {left[0]: value}))):
                    found[left[0]] = value
    return found


def families(values: dict[str, Term], n: int, algebra: Algebra) -> dict[str, Term]:
    """`values`, with p1 = 1 - q1, p2 = 1 - q2, … as the one p_i = 1 - q_i where all n parents agree."""
    patterns: dict[tuple[str, Term], list[str]] = {}
    for name, value in values.items():
        number = parts(name).subscript
        own = {it: family_of(it, number) for it in (name, *parameters_of(value))}
        general = algebra.rebuild(value, {parameter(it): parameter(family) for it, family in own.items()})
        patterns.setdefault((own[name], general), []).append(name)
    result: dict[str, Term] = {}
    for (family, general), names in patterns.items():
        result |= {family: general} if len(names) == n > 1 else {name: values[name] for name in names}
    return result
