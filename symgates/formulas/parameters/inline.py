"""The form in which nothing has changed but that each weight is put in. It needs no proof of its own."""

from symgates.algebra.terms import Term
from symgates.formulas import laws
from symgates.formulas.events import joined
from symgates.formulas.parameters.weights import Context, Restater, unrolled
from symgates.formulas.trees import States, only, over
from symgates.notation.syntax import Syntax, named, node, walk


def inline(tree: Syntax, restater: Restater, context: Context) -> Syntax:
    if not any(part.text == "P" for part in walk(tree)):
        return tree
    if tree.text == "P":
        return _weight(tree.args[0], restater, context)
    if tree.kind == "if":
        return node(
            "if", restater.counted(tree.args[0]), *(inline(arg, restater, context) for arg in tree.args[1:])
        )
    for clause in tree.args[1:] if tree.kind == "generator" else ():
        source = clause.args[0]
        if clause.kind == "for" and source.text != "range":
            members = restater.range_of(source.args[0] if source.text == "subsets" else source, context)
            context = context.binding(clause.text, *members)
        elif clause.kind == "for" and any(
            named(clause.text) in walk(own) for own in walk(tree) if own.text == "P"
        ):
            items = unrolled(tree.args[0], tree.args[1:])
            return node("list", *(inline(item, restater, context) for item in items))
    args = [inline(arg, restater, context) for arg in tree.args]
    if tree.kind == "*" or (tree.text == "prod" and args[0].args[0] == laws.SURE):
        return laws.product(args) if tree.kind == "*" else laws.SURE
    if tree.text == "prod" and args[0].kind == "generator":
        return over("prod", *_filtered(*args[0].args))
    is_unrolled = tree.kind == "call" and args[0].kind == "list"
    return (
        laws.total(args[0].args, restater.model.calculus) if is_unrolled else tree._replace(args=tuple(args))
    )


def _filtered(item: Syntax, first: Syntax, *filters: Syntax) -> list[Syntax]:
    """The item and the clauses of a product, in which a factor that is otherwise 1 stands under a filter."""
    if item.kind != "if" or item.args[2] != laws.SURE or any(own.kind == "for" for own in filters):
        return [item, first, *filters]
    return [item.args[1], first, *only(joined("and", [*(own.args[0] for own in filters), item.args[0]]))]


def _weight(event: Syntax, restater: Restater, context: Context) -> Syntax:
    if (member := next((part for part in walk(event) if part.kind == "index"), None)) is None:
        return restater.tree(restater.weight(event, context))
    index = member.args[0].text
    segment, states = restater.range_of(named(index), context)
    terms: dict[Term, States] = {}
    for own in sorted(states):
        term = restater.weight(event, context.binding(index, segment, frozenset([own])))
        terms[term] = terms.get(term, frozenset()) | {own}
    return restater.factor(terms, index, segment)
