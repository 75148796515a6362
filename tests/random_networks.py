"""Random networks and questions, with their answers by enumeration of the joint."""

import itertools
import json
import operator
from fractions import Fraction
from functools import reduce

import reference
from reference import evaluate


def random_row(rng, size, calculus, names):
    """Weights, each at most 1/2 under sum, so that any values of the parameters fit."""
    row = []
    for _ in range(size):
        if rng.random() < 0.5 and names is not None:
            name = rng.choice(names) if names and rng.random() < 0.15 else f"w{len(names)}"
            names.append(name)
            odd = (
                ["min(1, {} + {})", "max(0, {} - {})", "1 - {}", "({} + {})/2"]
                if calculus != "sum-product"
                else []
            )
            row.append(rng.choice(["{}"] * 8 + odd + ["{}/2"]).format(name, rng.choice(names)))
        else:
            row.append(str(rng.randint(0, 5 if calculus == "sum-product" else 10) / 10))
    row[rng.randrange(size)] = "rest"
    return row


def random_network(rng, calculus, symbolic):
    """Its keys, its parameters, and for each node a function from values, ⊗ and parents' states to its row."""
    names, nodes, rows = [] if symbolic else None, {}, {}
    for k in range(rng.randint(2, 6)):
        parents = rng.sample(list(nodes), rng.randint(0, min(k, 3)))
        sizes = [len(nodes[parent]["states"]) for parent in parents]
        kind = rng.choice(["table", "gate", "gate", "rules", "deterministic"]) if parents else "table"
        node, rows[f"V{k}"] = random_node(rng, kind, parents, sizes, calculus, names)
        nodes[f"V{k}"] = {"parents": parents, **node}
    shuffled = dict(rng.sample(list(nodes.items()), len(nodes)))
    return {"calculus": calculus, "node": shuffled}, sorted(set(names or ())), rows


def random_node(rng, kind, parents, sizes, calculus, names):
    def row(size):
        return random_row(rng, size, calculus, names)

    size = rng.choice([2, 2, 3])
    if kind == "table":
        table = {x: row(size) for x in itertools.product(*map(range, sizes))}
        keys = {"table": list(table.values())}
        latent_rows, f = (lambda x: [table[x]]), max
    elif kind == "rules":
        tests = [rng.sample(range(len(parents)), rng.randint(0, len(parents))) for _ in range(3)]
        rules = [({i: rng.randrange(sizes[i]) for i in own}, row(size)) for own in [[0], *tests]]
        keys = {
            "rule": [{"when": {parents[i]: s for i, s in when.items()}, "weights": w} for when, w in rules]
        }
        latent_rows, f = (
            (lambda x: [[1], *(w for when, w in rules if all(x[i] == when[i] for i in when))]),
            max,
        )
    else:
        if kind == "gate":
            tables = [[row(width) for _ in range(n)] for n in sizes for width in [rng.choice([2, 3])]]
            keys = {
                "parent": [
                    {"name": parent, "local": own} for parent, own in zip(parents, tables, strict=True)
                ]
            }
        else:
            tables, keys = [[[int(a == b) for b in range(n)] for a in range(n)] for n in sizes], {}
        latents = [f"ζ{i + 1}" for i in range(len(parents))]
        keys["combine"] = f"min({reference.random_combine(rng, latents, 2)}, {size - 1})"
        latent_rows = lambda x: [table[state] for table, state in zip(tables, x, strict=True)]  # noqa: E731
        f = reference.python_function({"parent": parents, "combine": keys["combine"]})

    def weights(values, times, x):
        own = [reference.local_row(local, values, calculus, times) for local in latent_rows(x)]
        return reference.enumerate_row(own, f, size, calculus, times)

    return {"states": list(range(size)), **keys}, weights


def joint_of(keys, rows, values, times):
    """Every world, as each variable's state, with its weight."""
    worlds = [({}, Fraction(1))]
    for name, row_at in rows.items():
        parents, known = keys["node"][name]["parents"], {}
        for x in {tuple(world[parent] for parent in parents) for world, _ in worlds}:
            known[x] = row_at(values, times, x)
        worlds = [
            (world | {name: state}, times(weight, own))
            for world, weight in worlds
            for state, own in enumerate(known[tuple(world[parent] for parent in parents)])
        ]
    return worlds


def expected(worlds, events, given, calculus, joint):
    """The weight of each event, or None if the evidence is impossible."""
    plus = operator.add if calculus == "sum-product" else max

    def weight(event):
        return reduce(plus, [w for world, w in worlds if event(world) and given(world)], Fraction(0))

    weights, total = list(map(weight, events)), weight(lambda _: True)
    if joint or not total:
        return weights if joint else None
    return [(1 if w == total else w) if calculus == "max-min" else w / total for w in weights]


def values_of(answer, values, times=operator.mul):
    data = json.loads(answer.render("json"))
    values = reference.with_subexpressions(data["where"], values, times)
    return [evaluate(text, values, times) for text in data["entries"].values()]


def random_question(rng, keys):
    sizes = {name: len(node["states"]) for name, node in keys["node"].items()}

    def condition():
        a, b = rng.sample(list(sizes), 2)
        return rng.choice([f"{a} == 1 or {b} == 0", f"{a} + {b} >= 2", f"not ({a} == 0 and {b} != 1)"])

    def test(text):
        return lambda world: eval(text, {}, world)

    given = [
        f"{variable} == {rng.randrange(sizes[variable])}"
        for variable in rng.sample(list(sizes), rng.randint(0, 2))
    ]
    given += [condition()] * (rng.random() < 0.2)
    if rng.random() < 0.25:
        asked = [condition()]
        texts = asked
    else:
        asked = rng.sample(list(sizes), rng.choice([1, 1, 2]))
        texts = map(
            " and ".join,
            itertools.product(
                *([f"{variable} == {k}" for k in range(sizes[variable])] for variable in asked)
            ),
        )
    return asked, given, list(map(test, texts)), test(" and ".join(f"({fact})" for fact in given) or "True")
