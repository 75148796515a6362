"""The keys by which a paper refers to tables, figures and equations."""

import re

from symgates.errors import InputError, brief
from symgates.model.gate import Model


def default_label(kind: str, model: Model) -> str:
    """`tab:noisy-or`. Under another calculus than its own the gate gets another label, so that one paper holds both."""
    return as_label(kind, f"{model.name} {model.calculus.label}" if model.has_other_calculus else model.name)


def as_label(kind: str, words: str) -> str:
    return f"{kind}:" + ("-".join(re.findall("[A-Za-z0-9]+", words.replace(", t-norm ", " "))) or "gate")


def checked_label(label: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9:._/+-]*", label):
        raise InputError(
            f'the label "{brief(label)}" may hold only ASCII letters, digits and : . _ / + -, as in tab:or.'
        )
    return label
