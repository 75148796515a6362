"""The keys of `Model.latex`, which holds an author's own symbols.

A key is the name of a parameter, a constant, a variable or a leak; a stem that members are numbered from, which is
`ζ`, `X` or a group's name; or the `state_key` of a variable or a stem. A stem's symbol has no index.
"""

import re

LATENT = "ζ"
# for all states of a parent, unless it has one of that name
ANY_WORDS = (
    "any",
    "*",
    "whichever",
    "no matter",
)


def state_key(variable: str, state: str) -> str:
    return f"{variable}.{state}"


def stems_of(name: str) -> list[tuple[str, str]]:
    """Each way to read a name as a stem and an index, the longest stem first.

    >>> stems_of("G12"), stems_of("ζL"), stems_of("Flu")
    ([('G1', '2'), ('G', '12')], [('ζ', 'L')], [])
    """
    if re.fullmatch(f"{LATENT}L[0-9]*", name):
        return [(LATENT, name[1:])]
    cuts = range(len(name) - 1, max(len(name.rstrip("0123456789")), 1) - 1, -1)
    return [(name[:cut], name[cut:]) for cut in cuts]


def latex_member(latex: str, index: int | str) -> str:
    r"""The LaTeX of a family such as `\rho_i`, for one parent."""
    return re.sub(r"\\?[A-Za-z]+", lambda word: f"{{{index}}}" if word[0] == "i" else word[0], latex)
