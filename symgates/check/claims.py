"""A claim that stands alone, with no gate around it."""

from dataclasses import replace
from typing import NamedTuple

from symgates import limits
from symgates.algebra.calculi import SUM_PRODUCT
from symgates.algebra.names import is_family, natural_key
from symgates.algebra.printer import Printer, text_spelling
from symgates.algebra.relations import Relation
from symgates.algebra.semiring import Algebra
from symgates.check.verdicts import Judge, Judgement
from symgates.errors import at, brief, unknown
from symgates.notation.meaning import JUXTAPOSITIONS, Reader
from symgates.read.gate import read_calculus
from symgates.read.keys import as_list, as_text
from symgates.read.rows import RowChecker
from symgates.read.settings import read_assumptions
from symgates.read.tables.cells import unsimplified


class StatedClaim(NamedTuple):
    """The links of a claim. `parameters` has all that were written, even those that simplify away."""

    algebra: Algebra
    links: list[Relation]
    parameters: list[str]


def read_claim(
    text: str, calculus: str, tnorm: str | None, assume: object, juxtaposition: str | None
) -> StatedClaim:
    if juxtaposition not in (None, *JUXTAPOSITIONS):
        raise unknown("juxtaposition", juxtaposition, JUXTAPOSITIONS)
    keys = {"calculus": calculus} | ({} if tnorm is None else {"tnorm": tnorm})
    reader = Reader(Algebra(read_calculus(keys)), juxtaposition=juxtaposition)
    with limits.headroom():
        with at("claim"):
            names = _written(text, reader)
        with at("assume"):
            texts = [as_text(it) for it in ([assume] if isinstance(assume, str) else as_list(assume))]
        for it in texts:
            with at(f'assume "{brief(it)}"'):
                names |= {name for name in _written(it, reader) if not is_family(name)}
        algebra = RowChecker(reader.algebra.calculus, list(read_assumptions(texts, names, reader))).algebra()
        with at("claim"):
            links = replace(reader, algebra=algebra).relations(text)
    return StatedClaim(algebra, links, sorted(names, key=natural_key))


def judge_claim(claim: StatedClaim, seconds: float) -> Judgement:
    printer = Printer(text_spelling(claim.algebra.calculus))
    with limits.headroom(), at("claim"):
        links = [(printer.relation(it) if claim.links[1:] else "", it) for it in claim.links]
        judgement = Judge(claim.algebra, claim.parameters, seconds=seconds).claims(links)
    if judgement.counterexample is None or judgement.point is None:
        return judgement
    return judgement._replace(counterexample=judgement.counterexample._replace(values=dict(judgement.point)))


def _written(text: str, reader: Reader) -> set[str]:
    raw = unsimplified(replace(reader, algebra=Algebra(SUM_PRODUCT)))
    return {name for relation in raw.relations(text) for name in relation.parameters()}
