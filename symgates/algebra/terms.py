"""Light, interned terms: equal terms are one object, so they compare and hash by identity."""

from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from fractions import Fraction
from itertools import islice
from threading import RLock
from typing import Any, TypeVar
from weakref import ref

from symgates.algebra.names import natural_key

Rational = int | Fraction
T = TypeVar("T")

NUMBER = "number"  # value: a Rational
PARAMETER = "parameter"  # value: its canonical name
SUM = "sum"  # the first `value` arguments are added and the rest subtracted
PRODUCT = "product"  # arithmetic; a power is a repeated factor
QUOTIENT = "quotient"
TNORM = "tnorm"  # whichever t-norm the calculus has
MAX = "max"
MIN = "min"
IF = "if"  # args[2] if args[0] `value` args[1] else args[3], where `value` is a comparison such as "<="
KEPT = "kept"  # new(args[0]) in a value of `set`: a parameter that no other value replaces
CLAMP = "clamp"  # into [0, 1], in code. It mends rounding alone, so a derivative passes through it unchanged
LOCAL = "local"  # the weight of an event on one latent variable; stands in plans, never in results

_KEYED, _LONGEST_KEY = 24, 400  # arguments and characters that count for a term's place in natural order
_FLAT = 4  # a bracket of no larger terms, as 1 - 2*p is, goes before other brackets
_MOST = 9_999_999  # less a power, so that a**2 goes before a*b
PARAMETER_SIZE = 3  # against 1 for a number, so that 1 - (1 - a)*(1 - b) is smaller than a + (1 - a)*b


class Term:
    """An immutable expression. `size` measures it written out; `key` caches its place in natural order."""

    __slots__ = ("__weakref__", "args", "key", "op", "size", "value")
    op: str
    args: tuple["Term", ...]
    value: Any
    size: int
    key: str

    def __repr__(self) -> str:
        if self.op in (NUMBER, PARAMETER):
            return str(self.value)
        return f"{self.op}({', '.join(map(repr, self.args)) if self.size < 200 else '…'})"

    def __reduce__(self) -> tuple[Any, ...]:
        """As a flat list, since pickle would recurse through a deep term."""
        places = {term: place for place, term in enumerate(subterms([self]))}
        return _restored, ([(term.op, [places[arg] for arg in term.args], term.value) for term in places],)


def _restored(flat: list[tuple[str, list[int], Hashable]]) -> Term:
    terms: list[Term] = []
    for op, args, value in flat:
        terms.append(make(op, tuple([terms[place] for place in args]), value))
    return terms[-1]


# Plain references and an occasional sweep cost a third of what a WeakValueDictionary does.
_interned: dict[Hashable, "ref[Term]"] = {}
_sweep_at = 20_000
_lock = RLock()


def make(op: str, args: tuple[Term, ...] = (), value: Hashable = None) -> Term:
    """The term exactly as given. `arithmetic` and `Algebra` have the constructors that simplify."""
    # A fraction is slow to hash and to compare.
    identity = (op, value.as_integer_ratio() if type(value) is Fraction else value, args)
    known = _interned.get(identity)
    if known is not None and (term := known()) is not None:
        return term
    term = Term()
    term.op, term.args, term.value, term.key = op, args, value, ""
    size = 0 if args else 1 if op == NUMBER else PARAMETER_SIZE
    for arg in args:
        size += arg.size
    term.size = size
    fresh = ref(term)
    if known is not None or _interned.setdefault(identity, fresh) is not fresh or len(_interned) > _sweep_at:
        return _settled(identity, term)
    return term


def _settled(identity: Hashable, term: Term) -> Term:
    """The rare ways to add a term, one thread at a time: over a dead or a rival one, or into a full table."""
    with _lock:
        if len(_interned) > _sweep_at:
            _sweep()
        if (rival := _interned.setdefault(identity, ref(term))()) is None:
            _interned[identity] = ref(term)
        return rival or term


def hasten_sweep(count: int) -> None:
    """For terms whose values hold so many other objects, which would otherwise stay until the table is full."""
    global _sweep_at
    with _lock:
        _sweep_at -= count


def _sweep() -> None:
    global _sweep_at
    identities = list(_interned)
    while identities:  # newest first: forgetting a term frees its arguments
        identity = identities.pop()
        if _interned[identity]() is None:
            del _interned[identity]
    _sweep_at = 20_000 + 5 * len(_interned) // 4


def number(value: Rational) -> Term:
    return make(NUMBER, (), value.numerator if value.denominator == 1 else value)


def parameter(name: str) -> Term:
    return make(PARAMETER, (), name)


ZERO, ONE = number(0), number(1)


def sort_key(term: Term) -> str:
    """Natural order: numbers, parameters, brackets, and then products by their degree.

    So a product reads `2*l*(1 - h)`, and a sum `(1 - p)**2 + 2*p*(1 - p) + p**2`.
    """
    if not term.key:
        if all(arg.key for arg in term.args):
            term.key = _key(term)
        else:
            for part in subterms([term], _Keyed()):
                part.key = _key(part)
    return term.key


class _Keyed:
    def __contains__(self, term: Any) -> bool:
        return bool(term.key)


def _key(term: Term) -> str:
    if term.op == NUMBER:
        return f"0{float(max(-1e15, min(term.value, 1e15))):040.20f}{hash(term.value)}"
    if not term.args:
        return "1" + natural_key(str(term.value))
    scale, args = (term.args[0].key, term.args[1:]) if term.args[0].op == NUMBER else ("", term.args)
    if term.op not in (PRODUCT, TNORM, MIN):
        keys = "".join([arg.key for arg in args[:_KEYED]])[:_LONGEST_KEY]
        return f"{3 if any(arg.size > _FLAT for arg in args) else 2}{keys}{term.op}{term.value}{scale}"
    if len(args) == 1:
        return args[0].key + scale
    powers = Counter(args)
    bare = sum([power for arg, power in powers.items() if not arg.args])
    keys = "".join([f"{arg.key}{_MOST - power}" for arg, power in islice(powers.items(), _KEYED)])
    return f"4{len(args):07}{bare:07}{keys[:_LONGEST_KEY]}{scale}"


def degree(term: Term) -> int | None:
    """The degree of a product of parameters and brackets, each of which counts as one. Other terms have none."""
    factors = operands(PRODUCT, term)
    if any(factor.op not in (NUMBER, PARAMETER, SUM) for factor in factors):
        return None
    return len(factors) - (factors[0].op == NUMBER)


def operands(op: str, term: Term) -> tuple[Term, ...]:
    """The arguments of `term` seen as an application of the associative `op`."""
    return term.args if term.op == op else (term,)


def joined(op: str, args: Iterable[Term], unit: Term = ONE) -> Term:
    """The commutative `op` over `args`, in natural order."""
    args = list(args)
    return make(op, tuple(sorted(args, key=sort_key))) if len(args) > 1 else args[0] if args else unit


def merged(op: str, a: Term, b: Term) -> Term:
    """`joined` for the operands of two terms. Tables spend most of their time here."""
    left = a.args if a.op == op else (a,)
    right = b.args if b.op == op else (b,)
    if (left[-1].key or sort_key(left[-1])) < (right[0].key or sort_key(right[0])):
        return make(op, left + right)
    return joined(op, left + right)


def uses(op: str, *terms: Term) -> bool:
    return any(term.op == op for term in subterms(terms))


def subterms(roots: Iterable[Term], skip: Container[Term] = ()) -> Iterator[Term]:
    """Each distinct subterm outside `skip`, arguments first. It never recurses, as terms may be deep."""
    seen: set[Term] = set()
    stack: list[tuple[Term | None, Iterator[Term]]] = [(None, iter(roots))]
    while stack:
        for term in stack[-1][1]:
            if term not in seen and term not in skip:
                seen.add(term)
                if term.args:
                    stack.append((term, iter(term.args)))
                    break
                yield term
        else:
            if (finished := stack.pop()[0]) is not None:
                yield finished


def fold(term: Term, visit: Callable[[Term, list[T]], T], memo: dict[Term, T] | None = None) -> T:
    """Call `visit(subterm, results for its arguments)` once for each subterm that `memo` lacks."""
    memo = {} if memo is None else memo
    if term not in memo:
        if all(map(memo.__contains__, term.args)):  # the usual case, and much cheaper than a walk
            memo[term] = result = visit(term, [memo[arg] for arg in term.args])
            return result
        for subterm in subterms([term], memo):
            memo[subterm] = visit(subterm, [memo[arg] for arg in subterm.args])
    return memo[term]


def replaced(term: Term, replacements: dict[Term, Term]) -> Term:
    """`term` with subterms swapped and nothing simplified. `replacements` serves as the memo, and grows."""
    return fold(term, lambda part, args: make(part.op, tuple(args), part.value), replacements)


def parameters_of(*terms: Term) -> list[str]:
    """The names of the parameters in `terms`, in natural order."""
    found = [term for term in subterms(terms) if term.op == PARAMETER]
    return [term.value for term in sorted(found, key=sort_key)]
