"""A claim that stands alone, with no gate around it."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from symgates.algebra.names import canonical, is_family, natural_key, parts
from symgates.algebra.printer import Printer, text_spelling
from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import Term
from symgates.check.verdicts import Judge, Judgement
from symgates.decide.consistency import is_surely_met
from symgates.decide.procedure import PROVED, UNDECIDED, WRONG
from symgates.errors import AmbiguityError, InputError, at, brief, listed, unknown
from symgates.notation.meaning import JUXTAPOSITIONS, Reader, splits
from symgates.read.gate import read_calculus
from symgates.read.keys import as_list, as_text
from symgates.read.weights import WeightChecker

_FACTOR = r"[^\W\d_](?:_?\d+|_[^\W\d_])?"


class _Claim(NamedTuple):
    """`parameters` has all that were written, and `divisors` all that it divides by, even if they simplify away."""

    algebra: Algebra
    links: list[Relation]
    parameters: list[str]
    divisors: list[Term]


def judge_claim(
    text: str, calculus: str, tnorm: str | None, assume: object, juxtaposition: str | None, seconds: float
) -> tuple[Algebra, Judgement]:
    """The calculus with the assumptions, and the verdict."""
    if juxtaposition not in (None, *JUXTAPOSITIONS):
        raise unknown("juxtaposition", juxtaposition, JUXTAPOSITIONS)
    keys = {"calculus": calculus} | ({} if tnorm is None else {"tnorm": tnorm})
    reader = Reader(Algebra(read_calculus(keys)), juxtaposition=juxtaposition)
    with at("assume"):
        assumed = [as_text(item) for item in ([assume] if isinstance(assume, str) else as_list(assume))]
    claim = _read(text, assumed, reader)
    judgement = _judged(claim, seconds)
    if judgement.verdict != PROVED:
        _refuse_other_reading(text, assumed, reader, claim.parameters, seconds)
    return claim.algebra, judgement


def _read(text: str, assumed: Sequence[str], reader: Reader) -> _Claim:
    reader = replace(reader, divisors=[])
    with at("claim"):
        names = _written(text, reader)
    for assumption in assumed:
        with at(f'assume "{brief(assumption)}"'):
            names |= {name for name in _written(assumption, reader) if not is_family(name)}
    reader = replace(reader, algebra=WeightChecker(reader, names, {}, assumed).algebra(), divisors=[])
    with at("claim"):
        links = reader.relations(text)
    return _Claim(reader.algebra, links, sorted(names, key=natural_key), reader.divisors)


def _written(text: str, reader: Reader) -> set[str]:
    raw = replace(reader, algebra=Algebra(reader.algebra.calculus.general)).unsimplified()
    return {name for relation in raw.relations(text) for name in relation.parameters()}


def _judged(claim: _Claim, seconds: float) -> Judgement:
    printer = Printer(text_spelling(claim.algebra.calculus))
    with at("claim"):
        judge = Judge(claim.algebra, claim.parameters, seconds=seconds).within(claim.divisors)
        judgement = judge.claims([(printer.relation(link), link) for link in claim.links])
    if judgement.verdict == PROVED and not is_surely_met(judge.algebra.assumptions):
        return Judgement(UNDECIDED)
    if judgement.counterexample is None or judgement.point is None:
        return judgement
    return judgement._replace(counterexample=judgement.counterexample._replace(values=dict(judgement.point)))


def _refuse_other_reading(
    text: str, assumed: Sequence[str], reader: Reader, names: Sequence[str], seconds: float
) -> None:
    """`ab` and `q1^10` may be parameters, or a product and a power.

    What is proved of parameters holds of products and powers too. A refutation has to hold in both readings.
    """
    for juxtaposition in [reader.juxtaposition] if reader.juxtaposition else JUXTAPOSITIONS:
        with suppress(InputError):  # then there is no such reading
            other = replace(reader, juxtaposition=juxtaposition, split=partial(_factors, names=names))
            claim = _read(text, assumed, other)
            doubtful = [name for name in names if name not in claim.parameters]
            if doubtful and _judged(claim, seconds).verdict != WRONG:
                break
    else:
        return
    stem, subscript, label = parts(doubtful[0])
    factors = _factors(doubtful[0], names)
    meant = "*".join(factors) if factors[1:] else f"{canonical(f'{stem}_{subscript}')}**{label}"
    raise AmbiguityError(
        f"claim: {listed(doubtful)} may be a parameter of its own, or a product or a power, and the verdict turns on "
        f"that. Write {meant} for the latter, or give the parameter a name such as u_1."
    )


def _factors(name: str, names: Collection[str]) -> list[str]:
    """The other names that run together in `name`, or else its letters."""
    if readings := splits(name[:400], set(names) - {name}):
        return readings[0]
    is_run = re.fullmatch(f"(?:{_FACTOR})+", name) and not re.fullmatch(r".L\d*", name)
    return list(map(canonical, re.findall(_FACTOR, name))) if is_run else [name]
