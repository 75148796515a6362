"""The answer to a query as a Python module."""

from dataclasses import replace
from decimal import Decimal

from symgates.algebra.printer import Call
from symgates.algebra.terms import PRODUCT, parameters_of, subterms
from symgates.code.targets import TARGETS, code_names
from symgates.model.network import Net, Question
from symgates.render import queries
from symgates.render.plain import assumption_texts, one_line
from symgates.render.sheet import print_terms
from symgates.render.templates import fill

_LONGEST_CHAIN = 200  # Python's compiler recurses once for each factor of a * b * …
_OWN_NAMES = ("math", "reduce", "query", "PARAMETERS")


def python_module(net: Net, question: Question, joint: bool, weights: queries.Weights) -> str:
    model, python = queries.as_model(net, weights), TARGETS["python"]
    target = replace(python, reserved=lambda name: name in _OWN_NAMES or python.reserved(name))
    terms = model.formula or ()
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
    texts = texts or [queries.float_text(weight) for weight in weights if isinstance(weight, Decimal)]
    headings, evidence = queries.headings(net, question, joint)
    preface = [f"{one_line(net.name)}, under {net.calculus.name}.", "", *headings[:8]]
    preface += ["…"] * (len(headings) > 8) + [f"where e: {evidence}"] * bool(evidence)
    preface += [f"assuming {text}" for text in assumption_texts(model.algebra)]
    return fill(
        "network/query.python.j2",
        preface=list(map(target.escape, preface)),
        parameters=list(names.values()),
        arguments=[*names.values(), *["*", "tnorm=min"] * net.calculus.takes_tnorm],
        entries=list(zip(map(repr, queries.keys_of(question)), texts, strict=True)),
        where=where,
        source=" ".join([*texts, *(text for _, text in where)]),
    )
