"""A tree of the notation, with its names as symbols and each use of a list as a loop over a set of indices."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

from symgates.algebra.names import canonical
from symgates.algebra.terms import (
    NUMBER,
    ONE,
    QUOTIENT,
    ZERO,
    Term,
    number,
    replaced,
)
from symgates.errors import InputError
from symgates.model.symbols import LATENT
from symgates.notation.grounding import meaning_of, scope_name
from symgates.notation.indices import INDEX_LETTER
from symgates.notation.meaning import Reader
from symgates.notation.syntax import NOTHING, Syntax, literal, named, walk
from symgates.render.mathematics.lexicon import Lexicon
from symgates.render.mathematics.lists import Domain, clause, member_of, numbers, positions, stepped, subsets
from symgates.render.mathematics.places import Places
from symgates.render.mathematics.plain_terms import shaped
from symgates.render.mathematics.shapes import added, form, minus, plus, relation, span
from symgates.render.mathematics.sizes import by_size, with_value

_REDUCTIONS = ("sum", "prod", "mul", "max", "min", "any", "all", "median")
_JOINS = {"prod": "times", "mul": "scaled", "any": "or", "all": "and"}
_SHAPES = {"*": "times", "juxtaposed": "times", "·": "scaled", "/": QUOTIENT, "^": "**", "if": "choice"}
_SHAPES |= {"P": "weight", "comb": "binomial"}


@dataclass(frozen=True)
class Resolver:
    """In a formula, which is `of_weights`, a parent's name outside P(…) is its state. In `combine` it is its ζ."""

    lexicon: Lexicon
    of_weights: bool
    subscripts: frozenset[str]  # the variables that index something, and so are best shown from 1
    bound: Mapping[str, Term | Domain] = field(default_factory=dict)
    ranges: Mapping[Term, Term] = field(default_factory=dict)  # of the variables in force, the innermost last

    def value(self, tree: Syntax) -> Term:
        match tree:
            case Syntax("number"):
                return number(tree.value)
            case Syntax("group", (inner,)):
                return self.value(inner)
            case _ if self._is_list(tree):
                return self._loop("list", tree)
            case Syntax("name", text=name):
                return self._name(name)
            case Syntax("^", (Syntax("name", text=name), Syntax("number"))) if self._is_parameter(name):
                return self._parameters(tree)  # the superscript may be a label
            case Syntax("index", (place,), name):
                return self._item(self._domain(named(name)), place)
            case Syntax("item", (source, place)):
                return self._item(self._domain(source), place)
            case Syntax("call", args, name) if name in _REDUCTIONS:
                return self._reduced(name, args)
            case Syntax("call", (Syntax("generator", (_, *clauses)) as source,), "len"):
                return self._loop("sum", source._replace(args=(literal(1), *clauses)))
            case Syntax("call", (Syntax("list", items),), "len"):
                return number(len(items))
            case Syntax("call", (source,), "len"):
                return self._domain(source).length
            case Syntax("call", (event,), "P"):
                return form("weight", replace(self, of_weights=False).value(event))
            case Syntax("compare", (item, source), "in" | "not in"):
                found = self._membership(self.value(item), source)
                return found if tree.text == "in" else form("not", found)
        parts = list(map(self.value, tree.args))
        if tree.kind == "+" and not self.of_weights and all(arg.kind != "neg" for arg in tree.args):
            # it would seem to cover the rest
            parts.sort(key=lambda part: part.op == "loop" and part.value == "sum")
        if tree.kind in ("+", "neg"):
            return added((1 if tree.kind == "+" else -1, part) for part in parts)
        if tree.kind == "//":
            return form("floor", form(QUOTIENT, *parts))
        name = tree.text if tree.kind == "call" else tree.kind
        return form(_SHAPES.get(name, name), *parts, value=tree.text if tree.kind == "compare" else None)

    def _name(self, name: str) -> Term:
        lexicon, model = self.lexicon, self.lexicon.model
        if isinstance(own := self.bound.get(name), Term):
            return own
        if name in ("True", "False", "n"):
            return lexicon.n if name == "n" else number(int(name == "True"))
        meaning, places = self._meaning(name), [k for k, own in enumerate(model.parents) if own.name == name]
        if places and (self.of_weights or meaning == NOTHING):
            return lexicon.fixed_state(places[0])
        if meaning.kind == "latent":
            return lexicon.fixed_latent(meaning.value)
        if meaning.kind == "number":
            return lexicon.constant(self._key(name))
        if name == "y":
            return lexicon.y
        letter = next(
            (own for own in INDEX_LETTER.findall(name) if isinstance(self.bound.get(own), Term)), None
        )
        if letter is None or canonical(name) in model.parameters:
            own = form("constant", value=lexicon.name(canonical(name)))
            return self._parameters(named(name)) if self.of_weights else own
        rank = plus(self.value(named(letter)), 1)
        if name == f"X_{letter}":
            groups = [own for own in model.keys.get("group", ()) if lexicon.group(own) in rank.args[1:]]
            return lexicon.state(member_of(rank), *groups)
        return lexicon.of_family(re.sub(f"_{letter}(?=_|$)", "_i", name), member_of(rank))

    def _meaning(self, name: str) -> Syntax:
        return meaning_of(name, self.lexicon.model.scope) or NOTHING

    def _key(self, name: str) -> str:
        return next(
            own for own in (name, canonical(name), scope_name(name)) if own in self.lexicon.model.scope
        )

    def _is_parameter(self, name: str) -> bool:
        return name not in self.bound and self._name(name).op == "degree" and not self._name(name).args

    def _parameters(self, tree: Syntax) -> Term:
        """As the gate's reader takes them, so that q1q2 is a product. One that `set` has replaced is not known."""
        model = self.lexicon.model
        with suppress(InputError):
            return shaped(Reader(model.algebra, model.parameters).unsimplified().build(tree), self.lexicon)
        return shaped(Reader(model.algebra).unsimplified().build(tree), self.lexicon)

    def _is_list(self, tree: Syntax) -> bool:
        if tree.kind == "name":
            own = self.bound.get(tree.text)
            return self._meaning(tree.text).kind == "list" if own is None else isinstance(own, Domain)
        makes_one = tree.kind == "call" and tree.text in ("range", "subsets", "indices", "sorted")
        return makes_one or tree.kind in ("list", "generator", "slice", "items")

    def _reduced(self, name: str, args: Sequence[Syntax]) -> Term:
        args = [item for arg in args for item in _spread(arg)]
        inner = "list" if name == "median" else name
        parts = [self._loop(inner, arg) if self._is_list(arg) else self.value(arg) for arg in args]
        if name == "median" or (name in ("max", "min") and len(parts) != 1):
            return form("call", *parts, value=name) if parts else number(int(name == "min"))
        if name in ("sum", "max", "min"):
            return added((1, part) for part in parts)
        is_loop = len(parts) == 1 and parts[0].op == "loop"
        return parts[0] if is_loop else form(_JOINS[name], *parts) if parts else number(int(name != "any"))

    def _loop(self, reduction: str, source: Syntax) -> Term:
        if source.kind == "list":
            return form("commas", *map(self.value, source.args))
        if source.kind == "generator":
            item, clauses = by_size(source.args[0], source.args[1:])
            found, inner = self._clauses(clauses, item)
            return form("loop", inner.value(item), *found, value=reduction)
        domain, index = self._domain(source), self._fresh(source)
        if reduction in ("max", "min") and domain.offset is not None and domain.members.op == "variable":
            return domain.scalar(form("call", domain.members, value=reduction))
        return form("loop", domain.scalar(index), clause(index, domain.members), value=reduction)

    def _clauses(self, clauses: Sequence[Syntax], item: Syntax) -> tuple[list[Term], "Resolver"]:
        """Each `for` with the filters after it, and the resolver of what stands inside them all."""
        found: list[Term] = []
        inner = self
        for kind, (source,), name, *_ in clauses:
            if kind == "filter":
                found[-1] = form("clause", *found[-1].args, inner.value(source))
                continue
            domain = inner._domain(source, int(name in self.subscripts))
            variable = form("variable", value=self.lexicon.name(canonical(name)))
            is_taken = variable in inner.ranges or variable.value in self.lexicon.own_symbols
            if domain.offset is None or is_taken:
                variable = inner._fresh(
                    item, *clauses, letters="STU" if domain.members.op == "subsets" else "ijk"
                )
            found.append(clause(variable, domain.members))
            members = found[-1].args[1]
            members = clause(variable, members.args[0]).args[1] if members.op == "subsets" else members
            members = inner.ranges.get(members, members)
            bound, ranges = {**inner.bound, name: domain.item(variable)}, {**inner.ranges, variable: members}
            inner = replace(inner, bound=bound, ranges=ranges)
        return found, inner

    def _fresh(self, *inside: Syntax, letters: str = "ijk") -> Term:
        model = self.lexicon.model
        taken = {part.text for tree in inside for part in walk(tree)} | {*model.scope, *model.parameters}
        taken |= {variable.value for variable in self.ranges} | self.lexicon.own_symbols
        names = (letter + "'" * primes for primes in count() for letter in letters)
        return form("variable", value=next(name for name in names if name not in taken))

    def _membership(self, item: Term, source: Syntax) -> Term:
        domain = self._domain(source)
        if domain.offset is None:
            index = self._fresh(source)
            test = relation(domain.scalar(index), "==", item)
            return form("loop", test, clause(index, domain.members), value="any")
        own, template = plus(item, domain.offset), plus(domain.scalar(ONE), domain.offset)
        if template.op != "position":
            return relation(own, "in", domain.members)
        return relation(positions(template.args[1]).member_at(own), "in", domain.members)

    def _domain(self, source: Syntax, offset: int = 0) -> Domain:
        """`offset` is the one to take where there is a choice."""
        lexicon = self.lexicon
        match source:
            case Syntax("group", (inner,)):
                return self._domain(inner, offset)
            case Syntax("name", text=name):
                own = self.bound.get(name)
                return own if isinstance(own, Domain) else self._named(self._key(name))
            case Syntax("call", (Syntax("call", (whole,), "len"),), "range") | Syntax(
                "call", (whole,), "indices"
            ) if (members := self._domain(whole).members).op == "group" or members is lexicon.everyone:
                return positions(members) if members.op == "group" else numbers(members, 1)
            case Syntax("call", args, "range"):
                start, stop, step = [*map(self.value, args if args[1:] else (literal(0), *args)), ONE][:3]
                index, first = self._fresh(source), plus(start, offset)
                if step.op == NUMBER and step.value < 0:
                    test = relation(form("%", minus(first, index), number(-step.value)), "==", ZERO)
                    members = span(first, plus(stop, offset + 1))
                    return numbers(
                        members if step.value == -1 else form("filtered", index, members, test), offset
                    )
                return numbers(stepped(first, plus(stop, offset - 1), step, index), offset)
            case Syntax("call", (universe, *size), "subsets"):
                domain, subset = subsets(self._domain(universe, 1)), self._fresh(source, letters="STU")
                tests = [relation(form("size", subset), "==", self.value(own)) for own in size]
                return domain._replace(members=form("filtered", subset, domain.members, *tests))
            case Syntax("call", args, "sorted"):
                items = Syntax("list", args) if args[1:] else args[0]
                ranks, listed = span(self.value(Syntax("call", (items,), "len"))), self._loop("list", items)
                is_latents = items.kind == "name" and scope_name(items.text) == LATENT
                return Domain(
                    ranks, lexicon.ranked if is_latents else lambda rank: form("ranked", listed, rank)
                )
            case Syntax("slice", ends, name):
                return self._slice(self._domain(named(name)), ends, self._fresh(source))
            case Syntax("items", (whole, *bounds)):
                return self._slice(self._domain(whole), bounds, self._fresh(source))
            case Syntax("generator", (item, *clauses)) if sum(own.kind == "for" for own in clauses) == 1:
                ((found,), inside), own = (
                    self._clauses(clauses, item),
                    self._domain(clauses[0].args[0], offset),
                )
                if item == named(clauses[0].text) and isinstance(inside.bound[item.text], Domain):
                    return own._replace(members=form("filtered", *found.args))
                value, variable = inside.value(item), found.args[0]
                offsets = [k for k in (0, 1) if member_of(plus(value, k)) is variable]
                members = form("filtered", *found.args) if found.args[2:] else found.args[1]
                return Domain(members, lambda member: replaced(value, {variable: member}), *offsets)
        assert source.kind in ("list", "generator"), source
        listed = self._loop("list", source)
        is_set = source.kind == "list" and len({own for own in listed.args if own.op == NUMBER}) == len(
            listed.args
        )
        return numbers(form("list", *listed.args) if is_set else form("tuple", listed))

    def _named(self, name: str) -> Domain:
        lexicon, model = self.lexicon, self.lexicon.model
        if name in ("parents", LATENT):
            return (
                Domain(lexicon.everyone, lexicon.latent) if name == LATENT else numbers(lexicon.everyone, 1)
            )
        if name in model.keys.get("group", ()):
            return Domain(lexicon.group(name), lambda member: lexicon.latent(member, name))
        length = number(len(model.scope[name].args))
        return Domain(span(length), lambda rank: lexicon.of_list(name, member_of(rank)))

    def _item(self, domain: Domain, place: Syntax) -> Term:
        rank = plus(Places(self.lexicon, self.ranges).from_0(self.value(place), domain.length), 1)
        return domain.scalar(domain.member_at(rank))

    def _slice(self, domain: Domain, ends: Sequence[Syntax], index: Term) -> Domain:
        bounds = [None if end == NOTHING else self.value(end) for end in ends]
        return domain.part(
            Places(self.lexicon, self.ranges).ranks(bounds, domain.length, index, self.of_weights)
        )


def _spread(arg: Syntax) -> Sequence[Syntax]:
    """The items of a list that is written out, or of a plain loop over one."""
    if arg.kind == "list":
        return arg.args
    if arg.kind != "generator" or arg.args[2:] or arg.args[1].args[0].kind != "list":
        return [arg]
    item, loop = arg.args
    if any(part.kind in ("for", "index") or INDEX_LETTER.search(part.text) for part in walk(item)):
        return [arg]
    return [with_value(item, named(loop.text), own) for own in loop.args[0].args]


def resolved(tree: Syntax, lexicon: Lexicon, of_weights: bool) -> Term:
    nodes = walk(tree)
    indexing = [part for own in nodes if own.kind in ("index", "item") for part in walk(own)]
    letters = [letter for part in nodes if part.kind == "name" for letter in INDEX_LETTER.findall(part.text)]
    return Resolver(lexicon, of_weights, frozenset([*(part.text for part in indexing), *letters])).value(tree)
