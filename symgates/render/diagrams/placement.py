"""Places for the nodes of an acyclic graph: in layers, with few crossings, and with no edge through a node."""

from collections.abc import Sequence
from graphlib import TopologicalSorter
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

_SWEEPS = 12

Point = tuple[float, float]


class LayeredGraph(NamedTuple):
    """Nodes are numbers. An edge that skips layers has a bend in each, which is numbered after the nodes."""

    layers: list[list[int]]
    routes: list[list[int]]  # for each edge: its source, its bends and its target
    above: list[list[int]]  # for each node and bend, its neighbours in the layer before
    below: list[list[int]]


def layered(size: int, edges: Sequence[tuple[int, int]]) -> LayeredGraph:
    """Each node lies below all its parents, and as close above its children as it can."""
    children: list[list[int]] = [[] for _ in range(size)]
    for source, target in edges:
        children[source].append(target)
    upwards = list(TopologicalSorter(dict(enumerate(children))).static_order())
    depth = [0] * size
    for node in reversed(upwards):
        for child in children[node]:
            depth[child] = max(depth[child], depth[node] + 1)
    for node in upwards:
        depth[node] = min((depth[child] - 1 for child in children[node]), default=depth[node])
    layers: list[list[int]] = [[] for _ in range(max(depth, default=-1) + 1)]
    for node in range(size):
        layers[depth[node]].append(node)
    routes = []
    for source, target in edges:
        routes.append([source])
        for layer in layers[depth[source] + 1 : depth[target]]:
            layer.append(size)
            routes[-1].append(size)
            size += 1
        routes[-1].append(target)
    result = LayeredGraph(layers, routes, [[] for _ in range(size)], [[] for _ in range(size)])
    for upper, lower in (step for route in routes for step in pairwise(route)):
        result.above[lower].append(upper)
        result.below[upper].append(lower)
    _untangle(result)
    return result


def _untangle(graph: LayeredGraph) -> None:
    """Sort each layer by where its neighbours lie, downwards and upwards in turn. A node with none stays."""
    place = {node: (k + 0.5) / len(layer) for layer in graph.layers for k, node in enumerate(layer)}
    for sweep in range(_SWEEPS + 1):
        near = graph.below if sweep % 2 else graph.above
        for layer in graph.layers[:: -1 if sweep % 2 else 1]:
            pull = {node: fmean([place[other] for other in near[node]]) for node in layer if near[node]}
            moving = iter(sorted(pull, key=pull.__getitem__))
            layer[:] = [next(moving) if node in pull else node for node in layer]
            place.update({node: (k + 0.5) / len(layer) for k, node in enumerate(layer)})


def placed(graph: LayeredGraph, sizes: Sequence[Point], gaps: Point) -> list[Point]:
    """The centre of each node and bend. Sizes, gaps and centres are (along a layer, across the layers)."""
    sizes = [*sizes, *[(0.0, 0.0)] * (len(graph.above) - len(sizes))]
    along = [0.0] * len(sizes)
    around = [upper + lower for upper, lower in zip(graph.above, graph.below, strict=True)]
    # The last sweeps put each node right under its parents, which straightens the arrows of a gate.
    for near, way in [(around, 1), (around, -1)] * _SWEEPS + [(graph.above, 1)] * _SWEEPS:
        for layer in graph.layers[::way]:
            wishes = [fmean([along[other] for other in near[node] or [node]]) for node in layer]
            steps = [(sizes[a][0] + sizes[b][0]) / 2 + gaps[0] for a, b in pairwise(layer)]
            for node, place in zip(layer, _spread(wishes, steps), strict=True):
                along[node] = place
    across, edge = [0.0] * len(sizes), 0.0
    for layer in graph.layers:
        thickness = max(sizes[node][1] for node in layer)
        for node in layer:
            across[node] = edge + thickness / 2
        edge += thickness + gaps[1]
    start = min(place - size[0] / 2 for place, size in zip(along, sizes, strict=True))
    return [(place - start, depth) for place, depth in zip(along, across, strict=True)]


def _spread(wishes: Sequence[float], steps: Sequence[float]) -> list[float]:
    """The places nearest to `wishes` that lie at least `steps` apart: nodes that collide move as one."""
    offsets = list(accumulate(steps, initial=0.0))
    pools: list[tuple[float, int]] = []
    for wish, offset in zip(wishes, offsets, strict=True):
        total, count = wish - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            more, others = pools.pop()
            total, count = total + more, count + others
        pools.append((total, count))
    starts = [total / count for total, count in pools for _ in range(count)]
    return [start + offset for start, offset in zip(starts, offsets, strict=True)]
