"""A gate's kernel, computed here as the target numpy would compute it."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate, chain, pairwise
from typing import Any

from symgates.algebra.calculi import Calculus
from symgates.algebra.printer import Printer, text_spelling
from symgates.algebra.program import Program
from symgates.algebra.relations import COMPARISONS
from symgates.algebra.terms import make, parameter
from symgates.code.cuts import array_plan
from symgates.code.kernel import describe
from symgates.code.rounding import OPERANDS, in_floats
from symgates.code.runtime import Array, ArrayKernel, Row, TNorm
from symgates.code.steps import cell, cells
from symgates.code.tables import fill_in_blocks, fill_in_turns, halves, join_by_tnorm
from symgates.errors import brief
from symgates.model.gate import Model


def array_kernels(model: Model, calculus: Calculus) -> Callable[[TNorm], ArrayKernel]:
    """The gate's kernel for any t-norm, which is used only if `calculus` leaves it open."""
    kernel, symbols = describe(model, calculus, exact=False), list(map(parameter, model.parameters))
    join, cut = array_plan(calculus, kernel.cuts)
    relation = Printer(text_spelling(model.calculus)).relation
    assumptions = [brief(relation(assumption)) for assumption in model.algebra.assumptions]
    sides = Program([side for left, _, right in kernel.tests for side in (left, right)], symbols)
    weights = Program([weight for own in kernel.locals for row in own.rows for weight in row], symbols)
    ends = pairwise(accumulate((len(row) for own in kernel.locals for row in own.rows), initial=0))
    spans = [[slice(*next(ends)) for _ in own.rows] for own in kernel.locals]
    selected = [cell("w", k, z) for k, own in enumerate(kernel.locals) for z in range(len(own.rows[0]))]
    nodes = cells("n", model.output.size if kernel.steps else 1)
    results = Program(kernel.results, [*nodes, *selected, *symbols])
    programs = {step: Program(step.terms, [*step.nodes, *step.row]) for step in set(kernel.steps)}
    steps = [programs[step] for step in kernel.steps]
    written = Program([in_floats(calculus.written_tnorm) or make(calculus.times, OPERANDS)], OPERANDS)
    shape = (*model.sizes, model.output.size)

    def select(x: Any) -> Row:
        return [own.latent.row_at(x) for own in kernel.locals]

    def under(given: TNorm) -> ArrayKernel:
        def times(a: object, b: object) -> object:
            return written.run(given, (a, b))[0]

        tnorm = given if calculus.takes_tnorm else times

        def assumed(*values: object) -> Row:
            side = iter(sides.run(tnorm, values))
            return [COMPARISONS[test.op](next(side), next(side)) for test in kernel.tests]

        def local(*values: object) -> list[list[Row]]:
            flat = weights.run(tnorm, values)
            return [[flat[row] for row in table] for table in spans]

        def entries(nodes: Row, rows: list[Row], *values: object) -> Row:
            return results.run(tnorm, [*nodes, *chain(*rows)], values)

        bound, last = [partial(step.run, tnorm) for step in steps], entries if kernel.results else None

        def joined(out: Array, fold: Callable[..., Row]) -> None:
            if cut is None:
                return fill_in_blocks(out, fold, kernel.turns)
            join(out, *halves(out, fold, cut.parent, cut.width), *[tnorm] * (join is join_by_tnorm))

        fill = partial(fill_in_turns, turns=cut.turns, fill=joined) if cut and cut.turns else joined
        step = cut.layer if cut else 0
        return ArrayKernel(
            model.parameters, assumptions, shape, assumed, local, select, bound, last, fill, step
        )

    return under
