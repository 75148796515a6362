"""The programs that `evaluate` runs, against exact arithmetic on terms of any shape."""

import random
from fractions import Fraction

import pytest

from symgates.algebra.calculi import TNORMS
from symgates.algebra.program import Program
from symgates.algebra.relations import value_at
from symgates.algebra.terms import IF, MAX, MIN, PRODUCT, SUM, TNORM, make, number, parameter

POINT = {"a": Fraction(1, 4), "b": Fraction(3, 8), "c": Fraction(1)}  # floats hold these exactly


@pytest.mark.parametrize("seed", range(40))
def test_shared_subterms_keep_their_values_while_places_are_used_again(seed):
    rng, inputs = random.Random(seed), list(map(parameter, POINT))
    terms = [*inputs, number(0), number(Fraction(1, 2))]
    for _ in range(12):
        op = rng.choice([SUM, SUM, PRODUCT, MAX, MIN, TNORM, IF])
        args = tuple(rng.choices(terms, k=4 if op == IF else rng.randint(1, 3)))
        terms.append(make(op, args, {SUM: rng.randint(0, len(args)), IF: "<="}.get(op)))
    wanted = [terms[-1], *rng.choices(terms, k=3)]
    found = Program(wanted, inputs).run(min, list(map(float, POINT.values())))
    assert list(map(float, found)) == pytest.approx([value_at(term, POINT, TNORMS["min"]) for term in wanted])
