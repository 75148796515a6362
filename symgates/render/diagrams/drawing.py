"""The diagram of a gate or a network, as TikZ and as DOT."""

import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

from symgates.errors import LimitError, brief
from symgates.model.gate import Model
from symgates.model.symbols import LATENT
from symgates.render.diagrams.placement import LayeredGraph, Point, layered, placed
from symgates.render.latex.spelling import finished, is_symbol, latex_name, latex_text
from symgates.render.latex.widths import width
from symgates.render.mathematics.lexicon import Lexicon, subscripted
from symgates.render.output import Result
from symgates.render.templates import fill
from symgates.render.texts import one_line

TIKZ_NODES, TIKZ_BENDS = 600, 5000  # TeX runs out of memory not far beyond

_PAGE = (32.0, 42.0)  # in em, as are all lengths here
_HEIGHT, _PADDING = 2.0, 1.0
_DOTS_SIZE = (1.6, 1.0)

_Kind = Literal["plain", "latent", "determined", "dots"]


class Node(NamedTuple):
    """A `determined` node is a function of its parents. `dots` stand for more nodes, and their edges are hidden."""

    name: str
    kind: _Kind = "plain"
    latex: str = ""  # in text mode, if the name does not say it


_DOTS = Node("…", "dots", r"$\cdots$")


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
    """A diagram, which renders as `tikz`, `dot` or `mermaid`. `note` is a line of text under it."""

    name: str
    nodes: Sequence[Node]
    edges: Sequence[Edge]
    note: str = ""
    formats = ("tikz", "dot", "mermaid")
    extensions: ClassVar[Mapping[str, str]] = {
        ".tex": "tikz",
        ".tikz": "tikz",
        ".dot": "dot",
        ".gv": "dot",
        ".mmd": "mermaid",
    }

    def _render(self, format: str, **options: Any) -> str:
        if format != "tikz":
            return fill(
                f"drawing/{format}.j2", drawing=self, quote=_dot_text if format == "dot" else _mermaid_text
            )
        return finished(self.tikz(), packages=["tikz"], **options)

    def _repr_svg_(self) -> str | None:
        """A notebook shows the picture if Graphviz is installed, and the source otherwise."""
        if len(self.nodes) > TIKZ_NODES or not shutil.which("dot"):
            return None
        source = self.render("dot")
        return (
            subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, encoding="utf-8").stdout
            or None
        )

    def tikz(self, page: Point = _PAGE) -> str:
        """The picture alone, no wider and no taller than `page`."""
        _require_drawable(len(self.nodes), TIKZ_NODES, "nodes")
        graph = layered(len(self.nodes), [(edge.source, edge.target) for edge in self.edges])
        _require_drawable(sum(len(route) - 1 for route in graph.routes), TIKZ_BENDS, "segments of edges")
        names = [node.latex or _tikz_text(node.name) for node in self.nodes]
        labels = [latex_text(brief(edge.label, 30)) for edge in self.edges]
        sizes = [
            _DOTS_SIZE if node.kind == "dots" else (max(_HEIGHT, width(name) + _PADDING), _HEIGHT)
            for node, name in zip(self.nodes, names, strict=True)
        ]
        sketch = _best_sketch(graph, sizes, labels, page)
        names = [r"$\vdots$" if sketch.sideways and name == _DOTS.latex else name for name in names]
        scale, (across, down) = sketch.scale, sketch.extent
        points = [f"({x * scale:.2f},{-y * scale:.2f})" for x, y in sketch.points]
        return fill(
            "drawing/tikz.tex.j2",
            scale=round(scale, 3),
            nodes=list(zip(self.nodes, names, points, strict=False)),
            edges=[
                (edge, label, [points[bend] for bend in route[1:-1]])
                for edge, label, route in zip(self.edges, labels, graph.routes, strict=True)
                if self.nodes[edge.source].kind != "dots"
            ],
            sideways=sketch.sideways,
            note=latex_text(self.note),
            foot=f"({across * scale / 2:.2f},{-down * scale - 0.3:.2f})",
        )


def draw_gate(model: Model, any_n: bool = False, with_note: bool = True) -> Drawing:
    """X → ζ → Y. A deterministic parent feeds Y itself, and a rule's edges bear the states that it tests.

    With `any_n`, causes that are alike stand as the first, dots and the last.
    """
    lexicon = Lexicon(model)
    nodes: list[Node] = []
    edges, feeding = [], []
    if "rule" in model.keys:
        nodes += [
            Node(parent.name, latex=lexicon.symbols.variable_text(parent.name)) for parent in model.parents
        ]
    for cause, own, when in _strands(lexicon, any_n):
        edges += [Edge(parent, len(nodes), model.parents[parent].states[x]) for parent, x in when]
        edges += [Edge(len(nodes), len(nodes) + 1)] if cause and own else []
        nodes += filter(None, [cause, own])
        feeding.append(len(nodes) - 1)
    edges += [Edge(source, len(nodes)) for source in feeding]
    kind: _Kind = "determined" if model.is_plain else "plain"
    nodes.append(Node(model.output.name, kind, lexicon.symbols.variable_text(model.output.name)))
    parts = [f"f = {' '.join(model.keys['combine'].split())}"] if "combine" in model.keys else []
    parts += [f"thresholds {', '.join(map(str, model.threshold.at))}"] if model.threshold else []
    short = [part for part in parts if len(part) <= 56 // len(parts)]  # a cut formula would mislead
    return Drawing(model.name, nodes, edges, ", with ".join(short) * with_note)


def _strands(
    lexicon: Lexicon, any_n: bool
) -> Iterator[tuple[Node | None, Node | None, Sequence[tuple[int, int]]]]:
    """From left to right, each cause with its latent variable, and the tests of a rule."""
    model, symbols = lexicon.model, lexicon.symbols
    groups = list(model.keys.get("group", [] if "parent" in model.keys else [""])) if any_n else []
    alike = {latent.name for group in groups for latent in lexicon.members(group)}
    for is_leak in (False, True):
        for place, latent in enumerate(model.latents):
            if latent.is_leak == is_leak and latent.name not in alike:
                name = "" if latent.parent is None else model.parents[latent.parent].name
                shown = lexicon(lexicon.fixed_latent(place))
                own = None if latent.is_deterministic else Node(latent.name, "latent", f"${shown}$")
                yield Node(name, latex=symbols.variable_text(name)) if name else None, own, latent.when
        for group in () if is_leak else groups:
            is_latent = not any(latent.is_deterministic for latent in lexicon.members(group))
            (first, own_first), (last, own_last) = _ends(lexicon, group)
            for cause, own in ((first, own_first), (_DOTS, _DOTS), (last, own_last)):
                yield cause, own if is_latent else None, ()


def _ends(lexicon: Lexicon, group: str) -> Iterator[tuple[Node, Node]]:
    """The first and the last member, each with its ζ. A long name is too much for a subscript."""
    zeta, is_long = lexicon.symbols.variable(LATENT), len(group) > 2
    stem = lexicon(lexicon.group(group)) if group else lexicon.symbols.variable("X")
    last = (" last", r"\mathrm{last}") if is_long else (f"|{group}|", f"|{stem}|") if group else ("n", "n")
    for index, shown in (("1", "1"), last):
        name, cause = f"{group or 'X'}{index}", subscripted(stem, shown)
        own = zeta if is_long else subscripted(zeta, cause if group else shown)
        yield (
            Node(name, latex=f"${cause}$"),
            Node(f"ζ({name})" if group else f"ζ{index}", "latent", f"${own}$"),
        )


def draw_graph(name: str, parents: Mapping[str, Sequence[str]]) -> Drawing:
    """An acyclic graph, from the parents of each of its nodes."""
    names = dict.fromkeys([*parents, *(parent for some in parents.values() for parent in some)])
    number = {node: k for k, node in enumerate(names)}
    edges = [Edge(number[parent], number[node]) for node, some in parents.items() for parent in some]
    return Drawing(name, [Node(node) for node in names], edges)


def _require_drawable(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise LimitError(f"the diagram has {count:,} {what}, and the limit for TikZ is {limit:,}. Use DOT.")


def _best_sketch(graph: LayeredGraph, sizes: Sequence[Point], labels: Sequence[str], page: Point) -> _Sketch:
    """From the top down, unless from left to right needs less shrinking to fit a page."""
    label = max(map(width, labels), default=0)
    fan = max(map(len, graph.above))  # many arrows into one node need room to stay apart
    gap = 1.2 if page[0] >= _PAGE[0] else 0.5 + 1.2 * label
    downwards = placed(graph, sizes, (gap, 2.2 + bool(label) + fan / 4))
    sideways = placed(graph, [(down, across) for across, down in sizes], (0.5, 2 + 1.5 * label + fan / 5))
    sketches = []
    for points, is_sideways in ((downwards, False), ([(y, x) for x, y in sideways], True)):
        across = max(x + (sizes[k][0] / 2 if k < len(sizes) else 0) for k, (x, _) in enumerate(points))
        down = max(y for _, y in points) + _HEIGHT / 2
        scale = min(1, page[0] / across, page[1] / down)
        sketches.append(_Sketch(points, scale, is_sideways, (across, down)))
    return max(sketches, key=lambda sketch: sketch.scale)


def _tikz_text(name: str) -> str:
    return f"${latex_name(name)}$" if is_symbol(name) else latex_text(name)


def _mermaid_text(name: str) -> str:
    return "".join(sign if sign.isalnum() or sign in " …" else f"#{ord(sign)};" for sign in one_line(name))


def _dot_text(name: str) -> str:
    """Graphviz acts on backslashes and on HTML's entities, even between quotes."""
    return '"' + one_line(name).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'
