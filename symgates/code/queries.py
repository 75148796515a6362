"""The answer to a query as a Python module."""

from dataclasses import replace

from symgates.algebra.printer import Call
from symgates.algebra.terms import PRODUCT, parameters_of, subterms
from symgates.code.targets import TARGETS, code_names
from symgates.render.networks.queries import Reply
from symgates.render.tables.printout import print_terms
from symgates.render.templates import fill
from symgates.render.texts import assumption_texts, one_line

_LONGEST_CHAIN = 200  # Python's compiler recurses once for each factor of a * b * …
_OWN_NAMES = ("math", "reduce", "query", "PARAMETERS")
_IMPORTS = {
    "math.prod(": "import math",
    "Fraction(": "from fractions import Fraction",
    "reduce(": "from functools import reduce",
}


def python_module(reply: Reply) -> str:
    net, terms, python = reply.net, reply.terms, TARGETS["python"]
    target = replace(python, reserved=lambda name: name in _OWN_NAMES or python.reserved(name))
    names = code_names(parameters_of(*terms), target)
    is_long = any(term.op == PRODUCT and len(term.args) > _LONGEST_CHAIN for term in subterms(terms))
    spelling = replace(
        target.spelling,
        leaf=lambda term: names.get(term.value, term.value),
        product=Call("math.prod([", "])") if is_long else target.spelling.product,
        tnorm=Call("reduce(tnorm, [", "])"),
        fraction=None,
    )
    texts, where = print_terms(terms, spelling, [*names, *names.values()])
    texts = texts or reply.floats
    source = " ".join([*texts, *(text for _, text in where)])
    headings, evidence = reply.headings()
    preface = [f"{one_line(net.name)}, under {net.calculus.name}.", "", *headings[:8]]
    preface += ["…"] * (len(headings) > 8) + [f"where e: {evidence}"] * bool(evidence)
    preface += [f"assuming {text}" for text in assumption_texts(reply.model.algebra)]
    preface += map(one_line, reply.remarks)
    return fill(
        "network/query.python.j2",
        preface=list(map(target.escape, preface)),
        parameters=list(names.values()),
        arguments=[*names.values(), *["*", "tnorm=min"] * net.calculus.takes_tnorm],
        entries=list(zip(map(repr, reply.keys), texts, strict=True)),
        where=where,
        imports=[line for call, line in _IMPORTS.items() if call in source],
    )
