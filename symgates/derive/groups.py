"""Which causes share something, so that their weights can cancel or dominate each other."""

from collections import Counter
from collections.abc import Sequence

from symgates.algebra.terms import NUMBER, ONE, PARAMETER, ZERO, Term, subterms
from symgates.model.gate import Model

Group = tuple[int, ...]  # latent variables


def groups_of(model: Model) -> list[Group]:
    """The causes that a parameter or an assumption joins. Numbers combine, so they count as one parameter."""
    return model.remember("groups", lambda: _joined(model))


def shared_in(model: Model) -> set[Term]:
    """The parameters and numbers that stand in several local tables, or under max in an assumption."""
    if not groups_of(model):  # each assumption is then about one cause
        return set()
    owners = Counter(term for terms in _owners(model) for term in subterms(terms) if not term.args)
    return {term for term, count in owners.items() if count > 1}


def has_own_factors(model: Model) -> bool:
    """Whether each weight has a parameter of its own cause, so that what is shared only adds factors to products."""
    shared = shared_in(model)
    return not model.calculus.written_tnorm and all(
        any(term.op == PARAMETER and term not in shared for term in subterms([weight]))
        for weight in set(model.local_weights) - {ZERO, ONE}
    )


def _owners(model: Model) -> list[Sequence[Term]]:
    assumed = [relation[::2] for relation in model.algebra.assumptions if model.calculus.overlaps]
    return [*(latent.weights for latent in model.latents), *assumed]


def _joined(model: Model) -> list[Group]:
    leaders: dict[object, object] = {}

    def leader(member: object) -> object:
        while (above := leaders.setdefault(member, member)) != member:
            leaders[member] = member = leaders[above]
        return member

    for owner, terms in enumerate(_owners(model)):
        for term in subterms(terms):
            if not term.args and term not in (ZERO, ONE):
                leaders[leader(term if term.op == PARAMETER else NUMBER)] = leader(owner)
    groups: dict[object, list[int]] = {}
    for latent in range(len(model.latents)):
        groups.setdefault(leader(latent), []).append(latent)
    return [tuple(group) for group in groups.values() if len(group) > 1]
