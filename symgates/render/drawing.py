"""The diagram of a gate or a network, as TikZ and as DOT."""

import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

from symgates.errors import LimitError, brief
from symgates.model.gate import Model
from symgates.render.latex import finished, is_symbol, latex_name, latex_text
from symgates.render.latex_widths import width
from symgates.render.output import Result
from symgates.render.placement import LayeredGraph, Point, layered, placed
from symgates.render.plain import one_line
from symgates.render.templates import fill

TIKZ_NODES, TIKZ_BENDS = 600, 5000  # TeX runs out of memory not far beyond

_PAGE = (32.0, 42.0)  # in em, as are all lengths here
_HEIGHT, _PADDING = 2.0, 1.1


class Node(NamedTuple):
    """A `determined` node is a function of its parents."""

    name: str
    kind: Literal["plain", "latent", "determined"] = "plain"


class Edge(NamedTuple):
    source: int
    target: int
    label: str = ""


class _Sketch(NamedTuple):
    """Centres from the top left corner, before they are scaled to the page."""

    points: list[Point]
    scale: float
    sideways: bool
    extent: Point


@dataclass(frozen=True, repr=False, eq=False)
class Drawing(Result):
    """A diagram, which renders as `tikz` or `dot`. TikZ takes `standalone=True`. `note` is a line of text under it."""

    name: str
    nodes: Sequence[Node]
    edges: Sequence[Edge]
    note: str = ""
    formats = ("tikz", "dot")
    extensions: ClassVar[Mapping[str, str]] = {".tex": "tikz", ".tikz": "tikz", ".dot": "dot", ".gv": "dot"}

    def _render(self, format: str, **options: Any) -> str:
        if format == "dot":
            return fill("drawing/dot.j2", drawing=self, quote=_dot_text)
        return finished(self._tikz(), packages=["tikz"], **options)

    def _repr_svg_(self) -> str | None:
        """A notebook shows the picture if Graphviz is installed, and the source otherwise."""
        if len(self.nodes) > TIKZ_NODES or not shutil.which("dot"):
            return None
        source = self.render("dot")
        return (
            subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, encoding="utf-8").stdout
            or None
        )

    def _tikz(self) -> str:
        _require_drawable(len(self.nodes), TIKZ_NODES, "nodes")
        graph = layered(len(self.nodes), [(edge.source, edge.target) for edge in self.edges])
        _require_drawable(sum(len(route) - 1 for route in graph.routes), TIKZ_BENDS, "segments of edges")
        names = [_tikz_text(node.name) for node in self.nodes]
        labels = [latex_text(brief(edge.label, 30)) for edge in self.edges]
        sketch = _best_sketch(graph, [max(_HEIGHT, width(name) + _PADDING) for name in names], labels)
        scale, (across, down) = sketch.scale, sketch.extent
        points = [f"({x * scale:.2f},{-y * scale:.2f})" for x, y in sketch.points]
        return fill(
            "drawing/tikz.tex.j2",
            scale=round(scale, 3),
            nodes=list(zip(self.nodes, names, points, strict=False)),
            edges=[
                (edge, label, [points[bend] for bend in route[1:-1]])
                for edge, label, route in zip(self.edges, labels, graph.routes, strict=True)
            ],
            sideways=sketch.sideways,
            note=latex_text(self.note),
            foot=f"({across * scale / 2:.2f},{-down * scale - 0.3:.2f})",
        )


def draw_gate(model: Model) -> Drawing:
    """X → ζ → Y. A deterministic parent feeds Y itself, and a rule's edges bear the states that it tests."""
    nodes = [Node(parent.name) for parent in model.parents]
    edges, feeding = [], []
    for latent in model.latents:
        if latent.is_deterministic and latent.parent is not None:
            feeding.append(latent.parent)
            continue
        if latent.parent is not None:
            edges.append(Edge(latent.parent, len(nodes)))
        edges += [Edge(parent, len(nodes), model.parents[parent].states[x]) for parent, x in latent.when]
        feeding.append(len(nodes))
        nodes.append(Node(latent.name, "latent"))
    edges += [Edge(source, len(nodes)) for source in feeding]
    nodes.append(Node(model.output.name, "determined" if model.is_plain else "plain"))
    parts = [f"f = {' '.join(model.keys['combine'].split())}"] if "combine" in model.keys else []
    parts += [f"thresholds {', '.join(map(str, model.threshold.at))}"] if model.threshold else []
    short = [part for part in parts if len(part) <= 56 // len(parts)]  # a cut formula would mislead
    return Drawing(model.name, nodes, edges, ", with ".join(short))


def draw_graph(name: str, parents: Mapping[str, Sequence[str]]) -> Drawing:
    """An acyclic graph, from the parents of each of its nodes."""
    names = dict.fromkeys([*parents, *(parent for some in parents.values() for parent in some)])
    number = {node: k for k, node in enumerate(names)}
    edges = [Edge(number[parent], number[node]) for node, some in parents.items() for parent in some]
    return Drawing(name, [Node(node) for node in names], edges)


def _require_drawable(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise LimitError(f"the diagram has {count:,} {what}, and the limit for TikZ is {limit:,}. Use DOT.")


def _best_sketch(graph: LayeredGraph, widths: Sequence[float], labels: Sequence[str]) -> _Sketch:
    """From the top down, unless from left to right needs less shrinking to fit a page."""
    label = max(map(width, labels), default=0)
    fan = max(map(len, graph.above))  # many arrows into one node need room to stay apart
    downwards = placed(graph, [(size, _HEIGHT) for size in widths], (1.2, 2.2 + bool(label) + fan / 4))
    sideways = placed(graph, [(_HEIGHT, size) for size in widths], (0.7, 2.5 + 1.5 * label + fan / 3))
    sketches = []
    for points, is_sideways in ((downwards, False), ([(y, x) for x, y in sideways], True)):
        across = max(x + (widths[k] / 2 if k < len(widths) else 0) for k, (x, _) in enumerate(points))
        down = max(y for _, y in points) + _HEIGHT / 2
        scale = min(1, _PAGE[0] / across, _PAGE[1] / down)
        sketches.append(_Sketch(points, scale, is_sideways, (across, down)))
    return max(sketches, key=lambda sketch: sketch.scale)


def _tikz_text(name: str) -> str:
    return f"${latex_name(name)}$" if is_symbol(name) else latex_text(name)


def _dot_text(name: str) -> str:
    """Graphviz acts on backslashes and on HTML's entities, even between quotes."""
    return '"' + one_line(name).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'
