"""The source text of a gate in a target language: its kernel, printed into the target's template."""

import inspect
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from symgates.algebra.calculi import Calculus
from symgates.algebra.printer import Call, Printer, Spelling, text_spelling
from symgates.algebra.sharing import share
from symgates.algebra.terms import IF, LOCAL, MAX, MIN, QUOTIENT, TNORM, Term, subterms
from symgates.code import runtime
from symgates.code.kernel import Kernel, describe
from symgates.code.preface import example_values, preface
from symgates.code.steps import Written, cell
from symgates.code.targets import TARGETS, Target, array_plan, code_names, compiled_cut, identifier
from symgates.derive.validity import valid_table
from symgates.errors import InputError, brief
from symgates.model.gate import Latent, Model
from symgates.render.templates import fill

CLOSED_ROWS = 1024  # past either limit, the target python holds the fold in place of the closed forms
CLOSED_SIZE = 200_000
_LISTED_ENTRIES = 2**26  # of a table in nested lists
_WIDTH = 100
_NESTED = re.compile(r"(?:[\w.]*\(){5}(?=[\w.]*\()")  # calls that would leave no space to break at
_OPENING = re.compile(r"^(\S+ (=|<-)|return|case) ")  # of a statement, before its first bracket


class Block(NamedTuple):
    """Printed expressions, and the named subexpressions that they use, in order of definition."""

    steps: list[tuple[str, str]]
    texts: list[str]


def source(model: Model, language: str) -> str:
    target = TARGETS[language]
    names, kernel = code_names(model.parameters, target), describe(model, model.calculus, target.exact)
    entries = model.row_count * model.output.size
    named = Printer(replace(text_spelling(model.calculus), leaf=lambda term: names[term.value]))
    return fill(
        target.template,
        **_arithmetic(model, kernel, target, names),
        preface=[target.escape(line) for line in preface(model, names)],
        example=", ".join(f"{names[name]}={float(value)}" for name, value in example_values(model).items()),
        last_row=", ".join(str(size - 1) for size in model.sizes),
        assumptions=[brief(named.relation(test)).replace("…", "...") for test in model.algebra.assumptions],
        prefix=identifier(model.name, "gate"),
        parameters=list(names.values()),
        takes_tnorm=model.calculus.takes_tnorm,
        sizes=model.sizes,
        outputs=model.output.size,
        entries=entries if entries <= (_LISTED_ENTRIES if target.exact else runtime.TABLE_ENTRIES) else None,
        labels=[_python_string(parent.name) for parent in model.parents],
        unclear=[place for place, parent in enumerate(model.parents) if not parent.is_numbered_by_place],
        variables=[(_r_string(named.name), map(_r_string, named.states)) for named in model.variables],
        array_plan=lambda: _array_source(kernel),
        runtime=runtime,
        wrap=_wrapped,
        enclosed=lambda text: f"({text})" if len(text) > _WIDTH - 30 else text,
    )


def _arithmetic(model: Model, kernel: Kernel, target: Target, names: Mapping[str, str]) -> dict[str, Any]:
    """All that the code computes, in the target's spelling. A template only has to give each part its place."""
    closed = _closed_forms(model) if target.exact else []
    steps = {step: place for place, step in enumerate(dict.fromkeys(kernel.steps))}
    folded = [row for _, table in kernel.locals for row in table] + [step.terms for step in steps]
    folded += [kernel.results, [kernel.tnorm or kernel.times]]
    tested = [(left, right) for left, _, right in kernel.tests]
    operators = {term.op for term in subterms(term for row in [*(closed or folded), *tested] for term in row)}
    operators |= set() if closed else {kernel.calculus.plus}
    spelling = _spelling(target, names, kernel.calculus)
    if closed and not operators & {IF, MAX, MIN, TNORM}:  # every dividend is a Fraction
        spelling = replace(spelling, fraction=None)
    printer, bare = Printer(spelling), Printer(replace(spelling, leaf=lambda term: str(term.value)))

    def block(terms: Sequence[Term]) -> Block:
        shared, named = share(terms, [*names.values(), "w"])
        own = Printer(spelling, named) if named else printer
        definitions = [(name, own.definition(term)) for term, name in named.items()]
        return Block(definitions, [own[term] for term in shared])

    cut = compiled_cut(kernel)
    pairs = [(cell("b", node, "j"), cell("a", node)) for node in range(cut.width if cut else 0)]
    join = Written(kernel.calculus).mix(pairs)
    return {
        "closed": list(zip(model.rows(), map(block, closed), strict=False)),
        "tests": list(map(printer.relation, kernel.tests)),
        "weights": [[[printer[weight] for weight in row] for row in table] for _, table in kernel.locals],
        "selectors": [_selector(latent, target) for latent, _ in kernel.locals],
        "steps": [block(step.terms) for step in steps],
        "order": [steps[step] for step in kernel.steps],
        "width": max((len(step.terms) for step in steps), default=1),
        "results": block(kernel.results) if kernel.results else None,
        "tnorm": kernel.tnorm and bare[kernel.tnorm],
        "times": bare[kernel.times],
        "cut": cut,
        "joins": lambda: [printer[join], Printer(replace(spelling, tnorm=spelling.minimum))[join]],
        "divides": QUOTIENT in operators and spelling.fraction is not None,
        "operators": operators,
    }


def _array_source(kernel: Kernel) -> tuple[str, tuple[int, ...], list[str]]:
    """The class that runs the kernel in NumPy, its cut, and the source of all that it needs."""
    kind, cut = array_plan(kernel)
    parts: list[Any] = [*kind.__mro__[-2::-1], *[runtime.on_arrays] * kernel.calculus.takes_tnorm]
    return kind.__name__, cut, list(map(inspect.getsource, parts))


def _closed_forms(model: Model) -> list[tuple[Term, ...]]:
    """The entries of each row, unless they are too long, or a threshold needs values to settle them."""
    if model.row_count > CLOSED_ROWS or model.row_count * model.output.size > CLOSED_SIZE:
        return []
    try:
        columns = valid_table(model)
    except InputError:
        if model.threshold is None:
            raise
        return []
    rows, size = list(zip(*(column.terms() for column in columns), strict=True)), 0
    for row in rows:
        if (size := size + len(row) + sum(len(term.args) for term in subterms(row))) > CLOSED_SIZE:
            return []
    return rows


def _spelling(target: Target, names: Mapping[str, str], calculus: Calculus) -> Spelling:
    def leaf(term: Term) -> str:
        if term.op != LOCAL:
            return target.parameter.format(names[term.value])
        array, *index = term.value
        return "".join([target.private, array, *map(target.index, index)])

    spelling = target.spelling
    call = Call("tnorm(" if calculus.takes_tnorm else f"{target.private}tnorm(", binary=True)
    tnorm = {TNORM: call, MIN: spelling.minimum}.get(calculus.times, spelling.product)
    return replace(spelling, leaf=leaf, tnorm=tnorm)


def _selector(latent: Latent, target: Target) -> str:
    """`Latent.row_at`, which every target spells alike."""
    if latent.parent is not None:
        return f"x{target.index(latent.parent)}"
    tests = [f"(x{target.index(parent)} == {state})" for parent, state in latent.when]
    return " * ".join(["1", *tests]) if tests else "0"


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
    pieces = [text[k : k + 8] for k in range(0, len(text), 8)] if len(ascii(text)) > 60 else [text]
    literal = " ".join(ascii(piece).replace(" ", r"\x20") for piece in pieces)
    return f"({literal})" if pieces[1:] else literal


def _r_string(text: str) -> str:
    """A literal in ASCII and without a space, so that it survives any locale and any line break."""
    safe = re.sub(r"[^A-Za-z0-9_.+<>=-]", lambda sign: f"\\U{{{ord(sign[0]) or 0xFFFD:x}}}", text)
    return f'"{safe}"'
