"""The source text of a gate in a target language: its kernel, printed into the target's template."""

import math
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from symgates.algebra.calculi import Calculus
from symgates.algebra.printer import Call, Printer, Spelling, text_spelling
from symgates.algebra.sharing import share
from symgates.algebra.terms import IF, LOCAL, MAX, MIN, QUOTIENT, TNORM, Term, make, parameter, subterms
from symgates.code.kernel import describe, float_tnorm, tolerant
from symgates.code.layers import TABLE_ENTRIES
from symgates.code.preface import example_values, preface
from symgates.code.targets import TARGETS, Target, code_names, identifier
from symgates.derive.entries import derive_table
from symgates.derive.validity import require_normalised_table
from symgates.errors import InputError, brief
from symgates.model.gate import Model
from symgates.render.templates import fill

CLOSED_ROWS = 1024  # past either limit, the target python holds the fold in place of the closed forms
CLOSED_SIZE = 200_000
_WIDTH = 100
_NESTED = re.compile(r"(?:[\w.]*\(){5}(?=[\w.]*\()")  # calls that would leave no space to break at
_OPENING = re.compile(r"^(\S+ (=|<-)|return|case) ")  # of a statement, before its first bracket


class Block(NamedTuple):
    """Printed expressions, and the named subexpressions that they use, in order of definition."""

    steps: list[tuple[str, str]]
    texts: list[str]


def source(model: Model, language: str) -> str:
    target = TARGETS[language]
    names = code_names(model.parameters, target)
    closed = _closed_forms(model) if target.exact else None
    return _filled(
        model,
        model.calculus,
        target,
        names,
        closed,
        preface=[target.escape(line) for line in preface(model, names)],
        example={names[name]: float(value) for name, value in example_values(model).items()},
        assumptions=assumption_labels(model, names),
        prefix=identifier(model.name, "gate"),
        labels=[_python_string(parent.name) for parent in model.parents],
        unclear=[place for place, parent in enumerate(model.parents) if not parent.is_numbered_by_place],
        variables=[(_r_string(it.name), map(_r_string, it.states)) for it in model.variables],
    )


def assumption_labels(model: Model, names: Mapping[str, str]) -> list[str]:
    spelling = replace(text_spelling(model.calculus), leaf=lambda term: names[term.value])
    texts = map(Printer(spelling).relation, model.algebra.assumptions)
    return [brief(text).replace("…", "...") for text in texts]


def _closed_forms(model: Model) -> list[tuple[Term, ...]] | None:
    """The entries of each row, unless they are too long, or a threshold needs values to settle them."""
    if model.row_count > CLOSED_ROWS or model.row_count * model.output.size > CLOSED_SIZE:
        return None
    try:
        columns = derive_table(model)
    except InputError:
        if model.threshold is None:
            raise
        return None
    if model.function is None:
        require_normalised_table(model, columns)
    rows, size = list(zip(*(column.terms() for column in columns), strict=True)), 0
    for row in rows:
        if (size := size + len(row) + sum(len(term.args) for term in subterms(row))) > CLOSED_SIZE:
            return None
    return rows


def _filled(
    model: Model,
    calculus: Calculus,
    target: Target,
    names: Mapping[str, str],
    closed: Sequence[Sequence[Term]] | None,
    **texts: Any,
) -> str:
    kernel = describe(model, calculus, target.exact)
    tests = [tolerant(assumption) for assumption in model.algebra.assumptions]
    tnorm = calculus.written_tnorm
    tnorm = tnorm if tnorm is None or target.exact else float_tnorm(tnorm)
    terms = [term for row in closed or [row for it in kernel.locals for row in it.rows] for term in row]
    terms += [side for left, _, right in tests for side in (left, right)]
    terms += [] if closed else [*kernel.results, *filter(None, [tnorm])]
    operators = {term.op for term in subterms(terms)}
    spelling = _spelling(target, calculus, names)
    if target.exact and closed and not operators & {IF, MAX, MIN, TNORM}:  # every dividend is a Fraction
        spelling = replace(spelling, fraction=None)
    printer, bare = Printer(spelling), Printer(replace(spelling, leaf=lambda term: str(term.value)))
    taken = [*names.values(), "w"]
    sizes = [parent.size for parent in model.parents]
    entries = math.prod(sizes) * model.output.size
    return fill(
        target.template,
        **texts,
        kernel=kernel,
        calculus=calculus,
        parameters=list(names.values()),
        sizes=sizes,
        outputs=model.output.size,
        entries=entries if entries <= TABLE_ENTRIES else None,
        cut=min(
            kernel.cuts if entries <= TABLE_ENTRIES else [],
            key=lambda cut: target.cost(cut, calculus),
            default=None,
        ),
        tests=[printer.relation(test) for test in tests],
        weights=[[[printer[term] for term in row] for row in it.rows] for it in kernel.locals],
        results=_block(kernel.results, spelling, taken),
        closed=closed
        and list(zip(model.rows(), (_block(it, spelling, taken) for it in closed), strict=True)),
        tnorm=tnorm and bare[tnorm],
        times=lambda a, b: bare[make(calculus.times, (parameter(a), parameter(b)))],
        plus=lambda *it: bare[make(calculus.plus, tuple(map(parameter, it)), len(it))],
        divides=QUOTIENT in operators and spelling.fraction is not None,
        operators=operators,
        wrap=_wrapped,
        enclosed=lambda text: f"({text})" if len(text) > _WIDTH - 30 else text,
    )


def _spelling(target: Target, calculus: Calculus, names: Mapping[str, str]) -> Spelling:
    def leaf(term: Term) -> str:
        return target.weight(*term.value) if term.op == LOCAL else target.parameter.format(names[term.value])

    own = Call("tnorm(" if calculus.takes_tnorm else f"{target.tnorm}(", binary=True)
    spelling = target.spelling
    return replace(
        spelling, leaf=leaf, tnorm={TNORM: own, MIN: spelling.minimum}.get(calculus.times, spelling.product)
    )


def _block(terms: Sequence[Term], spelling: Spelling, taken: Iterable[str]) -> Block:
    shared, names = share(terms, taken)
    printer = Printer(spelling, names)
    return Block(
        [(name, printer.definition(term)) for term, name in names.items()], [printer[it] for it in shared]
    )


def _wrapped(text: str, indent: int = 0, continued: str | None = None) -> str:
    """A statement, indented and broken at spaces. These have to lie within brackets, or be no-break ones."""
    margin = " " * indent
    if indent + len(text) <= _WIDTH:
        return margin + text.replace("\xa0", " ")
    lines = textwrap.fill(
        _NESTED.sub(r"\g<0> ", _OPENING.sub(lambda match: match[0].replace(" ", "\xa0"), text)),
        _WIDTH,
        initial_indent=margin,
        subsequent_indent=continued or margin + "    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    return lines.replace("\xa0", " ")


def _python_string(text: str) -> str:
    """A literal in ASCII, in pieces that a line can break between, and with no space at which it could break within."""
    pieces = (
        [text[start : start + 8] for start in range(0, len(text), 8)] if len(ascii(text)) > 60 else [text]
    )
    literal = " ".join(ascii(piece).replace(" ", r"\x20") for piece in pieces)
    return f"({literal})" if pieces[1:] else literal


def _r_string(text: str) -> str:
    """A literal in ASCII and without a space, so that it survives any locale and any line break."""
    safe = (
        it if it.isascii() and (it.isalnum() or it in "_.+-<>=") else f"\\U{{{ord(it) or 0xFFFD:x}}}"
        for it in text
    )
    return f'"{"".join(safe)}"'
