"""A gate's kernel, computed here over NumPy arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from symgates.algebra.arrays import Binary, Floats
from symgates.algebra.printer import Printer, text_spelling
from symgates.algebra.relations import COMPARISONS
from symgates.algebra.terms import LOCAL, Term, make, parameter
from symgates.automaton.fold import Layer, backward, forward
from symgates.code.kernel import Kernel, float_tnorm, tolerant
from symgates.code.layers import TABLE_ENTRIES
from symgates.errors import InputError, brief
from symgates.model.gate import Model

_BLOCK = 16384  # rows that stay in the cache


class Numbers:
    """A gate at given values, which may be arrays. Its results have Y's states along their last axis."""

    def __init__(self, model: Model, kernel: Kernel, values: Mapping[str, Any], tnorm: Binary | None) -> None:
        self._model, self._kernel = model, kernel
        written = kernel.calculus.written_tnorm
        self._floats = Floats(
            kernel.calculus, float_tnorm(written) if written else _on_arrays(tnorm or np.minimum)
        )
        self._layers = [Layer(layer, moves) for layer, moves in enumerate(kernel.moves)]
        try:
            self._values = {parameter(name): np.asarray(value, float) for name, value in values.items()}
            self._sweep = np.broadcast_shapes(*(value.shape for value in self._values.values()))
        except (TypeError, ValueError) as error:
            raise InputError(
                f"values: give numbers, or arrays of them that broadcast ({brief(error)})."
            ) from None
        self._check()

    def _check(self) -> None:
        for name, value in self._values.items():
            if (outside := value[~((value >= 0) & (value <= 1))]).size:
                raise InputError(f"{name} must lie in [0, 1], and is {outside[0]}.")
        known = dict(self._values)
        for assumption in self._model.algebra.assumptions:
            left, op, right = tolerant(assumption)
            if not np.all(COMPARISONS[op](self._floats.value(left, known), self._floats.value(right, known))):
                raise InputError(
                    f"the gate assumes {Printer(text_spelling(self._model.calculus)).relation(assumption)}."
                )

    def rows(self, x: Any) -> Any:
        """For the places `x` of the parents' states, which lie along its last axis and broadcast with the values."""
        size = self._model.output.size
        try:
            out = np.empty((*np.broadcast_shapes(x.shape[:-1], self._sweep), size))
        except ValueError:
            raise InputError("the rows of x and the arrays of values do not broadcast.") from None
        if self._sweep or x.ndim == 1:
            self._write(out, np.moveaxis(x, -1, 0), dict(self._values))
            return out
        x, flat, known = x.reshape(-1, x.shape[-1]), out.reshape(-1, size), dict(self._values)
        for start in range(0, len(x), _BLOCK):
            self._write(
                flat[start : start + _BLOCK], x[start : start + _BLOCK].T.astype(np.intp, order="C"), known
            )
        return out

    def table(self) -> Any:
        """Indexed [x1]…[xn][y], after the axes of the values."""
        shape = [variable.size for variable in (*self._model.parents, self._model.output)]
        if self._model.row_count * shape[-1] > TABLE_ENTRIES:
            raise MemoryError
        out = np.empty((*self._sweep, *shape))
        if not self._sweep and self._kernel.cuts:
            self._join(out, dict(self._values))
        else:
            known = {name: value[(..., *[None] * (len(shape) - 1))] for name, value in self._values.items()}
            self._write(out, np.indices(shape[:-1], sparse=True), known)
        return out

    def _write(self, out: Any, x: Sequence[Any], known: dict[Term, Any]) -> None:
        floats, rows, results = self._floats, self._selected(x, known), self._kernel.results
        states = (row[: len(layer.moves[0])] for layer, row in zip(self._layers, rows, strict=False))
        entries = forward(floats, self._layers, states, [floats.one]) if self._layers else []
        if results:
            known = known | {
                make(LOCAL, (), (layer, column)): weight
                for layer, row in enumerate(rows)
                for column, weight in enumerate(row)
            }
        for y in range(out.shape[-1]):
            entry = entries[y] if y < len(entries) else floats.zero
            out[..., y] = np.maximum(entry, floats.value(results[y], known)) if results else entry

    def _join(self, out: Any, known: dict[Term, Any]) -> None:
        """The first parents are folded forwards and the others backwards. Only their join is as large as the table."""
        floats, cut = self._floats, min(self._kernel.cuts, key=lambda cut: cut.width * (cut.front + cut.back))
        first, others = (
            np.indices(part).reshape(len(part), -1)
            for part in (out.shape[: cut.parent], out.shape[cut.parent : -1])
        )
        rows = self._selected([*first, *others[..., None]], known)
        front = forward(floats, self._layers[: cut.layer], rows[: cut.layer], [floats.one])
        back = backward(floats, self._layers[cut.layer :], rows[cut.layer :], list(np.eye(out.shape[-1])))
        front = [np.broadcast_to(weights, cut.front)[:, None] for weights in front]
        back = [np.broadcast_to(weights, (cut.back, out.shape[-1])).ravel() for weights in back]
        flat, step = out.reshape(cut.front, -1), max(1, _BLOCK // cut.back)
        for start in range(0, cut.front, step):
            flat[start : start + step] = floats.mix(
                [(a[start : start + step], b) for a, b in zip(front, back, strict=True)]
            )

    def _selected(self, x: Sequence[Any], known: dict[Term, Any]) -> list[list[Any]]:
        """For each layer, the row of its local table that the parents' states select."""
        rows = []
        for latent, table in self._kernel.locals:
            row, weights = (
                latent.row_at(x),
                [[self._floats.value(weight, known) for weight in row] for row in table],
            )
            if np.ndim(row) == 0:
                rows.append(weights[int(row)])
            elif self._sweep:
                rows.append(
                    [
                        np.select([row == k for k in range(len(table))], column)
                        for column in zip(*weights, strict=True)
                    ]
                )
            else:
                rows.append(
                    [
                        np.hstack(column)[row]
                        for column in zip(*(map(np.ravel, it) for it in weights), strict=True)
                    ]
                )
        return rows


def _on_arrays(tnorm: Binary) -> Binary:
    """The t-norm as it is if it works elementwise, and otherwise, like min, applied number by number."""
    try:
        is_elementwise = np.shape(tnorm(np.array([0.5, 1.0]), np.array([1.0, 0.5]))) == (2,)
    except (TypeError, ValueError):
        is_elementwise = False
    return tnorm if is_elementwise else np.vectorize(tnorm, otypes=[float])
