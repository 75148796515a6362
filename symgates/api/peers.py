"""A gate's table as an object of pgmpy or pyAgrum."""

from importlib import import_module
from typing import Any

from symgates.api.code import evaluate
from symgates.errors import InputError
from symgates.model.gate import Model


def to_pgmpy(model: Model, values: Any) -> Any:
    """A TabularCPD, whose axes are Y, X1 … Xn."""
    table = _probabilities(model, values, "pgmpy")
    return _peer("pgmpy.factors.discrete").TabularCPD(
        model.output.name,
        model.output.size,
        table.reshape(-1, model.output.size).T,
        evidence=[parent.name for parent in model.parents],
        evidence_card=[parent.size for parent in model.parents],
        state_names={variable.name: list(variable.states) for variable in (model.output, *model.parents)},
    )


def to_pyagrum(model: Model, values: Any) -> Any:
    """A Tensor over Y, X1 … Xn. Its first variable varies fastest, so its axes are Xn … X1, Y."""
    table, gum = _probabilities(model, values, "pyAgrum"), _peer("pyagrum")
    tensor = gum.Tensor()
    for variable in (model.output, *model.parents):
        tensor.add(gum.LabelizedVariable(variable.name, variable.name, list(variable.states)))
    tensor.fillWith(table.transpose(*reversed(range(len(model.parents))), -1).ravel().tolist())
    return tensor


def _probabilities(model: Model, values: Any, peer: str) -> Any:
    if not model.calculus.subtracts:
        raise InputError(
            f"{model.name} is a possibility table ({model.calculus.name}), which {peer} would take for "
            'probabilities. Use calculus="sum-product" for its noisy twin.'
        )
    table = evaluate(model, values)
    if table.ndim > len(model.parents) + 1:
        raise InputError(f"{peer} takes one table. Give each parameter one number, not an array.")
    return table


def _peer(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        extra = module.partition(".")[0]
        raise ImportError(f"this needs {extra}. Install it with: pip install {extra}") from error
