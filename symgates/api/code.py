"""A gate as code for other systems, and as numbers here."""

from functools import lru_cache
from typing import Any

from symgates.algebra.calculi import Calculus
from symgates.algebra.names import canonical, is_family, member
from symgates.code.source import anonymous_source, assumption_labels, source
from symgates.code.targets import TARGETS, code_names
from symgates.errors import InputError, LimitError, at, listed, unknown
from symgates.model.gate import Model
from symgates.model.labelled import labelled, many_rows
from symgates.notation.meaning import Reader
from symgates.read.settings import numbers_of, parameter_name
from symgates.read.tnorms import read_tnorm
from symgates.render.output import Source


def code(model: Model, target: str) -> Source:
    language = str(target).casefold()
    if language not in TARGETS:
        raise unknown("target", target, TARGETS)
    return Source.of(source(model, language), *TARGETS[language].extensions)


def evaluate(model: Model, values: Any, x: Any = None, tnorm: Any = None) -> Any:
    """What `table` or `distribution` of the NumPy module gives. `tnorm` is a function, a name or an expression."""
    if tnorm is not None and not model.calculus.is_abstract:
        raise InputError("tnorm: the gate has its own product. Choose the calculus max-tnorm.")
    with at("tnorm"):
        calculus = model.calculus if tnorm is None or callable(tnorm) else read_tnorm(str(tnorm))
    module, arguments = _module(model, calculus), _arguments(model, values)
    options = {"tnorm": tnorm} if callable(tnorm) else {}
    with at("x"):
        x = None if x is None else many_rows(model.parents, x)
    try:
        if x is None:
            return module["table"](*arguments, **options)
        return module["distribution"](x, *arguments, **options)
    except MemoryError:
        raise LimitError("the result is too large to allocate. Pass x, to evaluate only some rows.") from None
    except ValueError as error:
        raise InputError(f"{str(error).rstrip('.')}.") from None


@lru_cache(maxsize=32)
def _module(model: Model, calculus: Calculus) -> dict[str, Any]:
    """The generated module. Its source holds only numbers and operators from the gate: names come as data."""
    module: dict[str, Any] = {}
    exec(compile(anonymous_source(model, calculus), "<symgates kernel>", "exec"), module)
    module["PARAMETERS"] = model.parameters
    module["ASSUMPTIONS"] = assumption_labels(model, {name: name for name in model.parameters})
    return module


def _arguments(model: Model, given: Any) -> list[Any]:
    """The value of each parameter, under any spelling of its name. q1 wins over q_i."""
    if (values := {} if given is None else labelled(given)) is None:
        raise InputError('values: give each parameter by name, as in {"q1": 0.2}.')
    known = set(model.parameters)
    found = {key: value for key, value in values.items() if key in known}
    shared: dict[str, Any] = {}
    others = {str(key): value for key, value in values.items() if key not in known}
    coded = (
        {it: name for name, it in code_names(model.parameters, TARGETS["numpy"]).items()} if others else {}
    )
    for key, value in others.items():
        name = canonical(key) if canonical(key) in known else coded.get(key)
        name = name or parameter_name(key, Reader(model.algebra))
        if name in found:
            raise InputError(f"values: {name} is given twice.")
        if name in known:
            found[name] = value
        elif is_family(name) and (numbers := numbers_of(name, known)):
            shared |= {member(name, number): value for number in numbers}
        else:
            raise unknown("parameter", key, model.parameters)
    found = shared | found
    if missing := [name for name in model.parameters if name not in found]:
        raise InputError(f'no value for {listed(missing)}. Give each one, as in {{"{missing[0]}": 0.5}}.')
    return [found[name] for name in model.parameters]
