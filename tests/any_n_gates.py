"""Gates of any size, drawn at random from researchers' kinds, and their formulas against enumeration."""

import json

from enumerated import Instance
from reference import CALCULI

import symgates as sg

LINKS = {0: [1, 0], 1: ["rest", "p_i"]}
INHIBITORS = {0: [1, 0], 1: ["q_i", "rest"]}
GRADED = {0: [1, 0, 0], 1: ["a_i", "rest", 0], 2: ["b_i", "c_i", "rest"]}
LETTER = {"constants": {"k": 2}, "set": {"k": "k"}}


def _table(rng, width, letters):
    a, b, c = (f"{letter}_i" for letter in letters)
    if width == 3:
        return rng.choice(
            [
                {0: [1, 0, 0], 1: [a, "rest", 0], 2: [b, c, "rest"]},
                {0: [1, 0, 0], 1: ["rest", a, b]},
                {0: [1, 0, 0], 1: [0, 1, 0], 2: [0, 0, 1]},
            ]
        )
    usual = [{0: [1, 0], 1: ["rest", a]}, {0: [1, 0], 1: [a, "rest"]}]
    others = [{0: ["rest", b], 1: [a, "rest"]}, {0: [1, 0], 1: [0, 1]}, {0: ["rest", a], 1: [1, 0]}]
    return rng.choice([*usual, *usual, *others, {0: [1, 0], 1: ["rest", a], 2: [b, "rest"]}])


def _test(rng, name, width, is_alone):
    item = rng.choice(["z", "z", f"z == {rng.randrange(width)}", f"z >= {rng.randrange(1, width)}"])
    each = name if item == "z" else f"{item} for z in {name}"
    size, sign = "n" if name == "ζ" else f"len({name})", rng.choice([">=", ">=", "==", "<", ">", "<=", "!="])
    tests = [
        f"any({each})",
        f"all({each})",
        f"not any({each})",
        f"sum({each}) % {rng.choice([2, 2, 3])} == 1",
    ]
    tests += [f"sum({each}) {sign} {bound}" for bound in (rng.randint(1, 4), "k", f"{size}/2", f"{size} - 1")]
    tests += [f"max(0, {name}) {sign} 1"]
    if is_alone:
        tests += [
            f"median(ζ) {sign} 1",
            f"max(ζ) {sign} min(ζ)",
            f"sum(z == 1 for z in ζ) {sign} sum(z == 0 for z in ζ)",
        ]
    return f"({rng.choice(tests)})"


def random_gate(rng):
    """The keys of a gate file."""
    width, has_groups = rng.choice([2, 2, 3]), rng.random() < 0.35
    keys = {"calculus": rng.choice([*CALCULI, "sum-product", "sum-product"])}
    if has_groups:
        keys["group"] = {
            "A": {"n": 3, "local": _table(rng, width, "pqa")},
            "B": {"n": 3, "local": _table(rng, width, "uvb")},
        }
        first, second = (_test(rng, name, width, False) for name in "AB")
        forms = [
            f"{first} and {second}",
            f"{first} or {second}",
            "sum(A) > sum(B)",
            f"max(0, A) if {second} else 0",
        ]
    else:
        keys |= {"n": 4, "local": _table(rng, width, "pqa")}
        first, second = (_test(rng, "ζ", width, True) for _ in range(2))
        forms = [first] * 5 + [
            f"{first} and {second}",
            f"{first} or {second}",
            "max(ζ)",
            "min(ζ)",
            "median(ζ)",
            "sum(ζ)",
        ]
        forms += [
            "max(ζ) - min(ζ)",
            "min(sum(ζ), 2)",
            "round(sum(ζ)/n)",
            "ζ1 and any(ζ[1:])",
            "sorted(ζ)[-2]",
        ]
    keys["combine"] = rng.choice(forms)
    if rng.random() < 0.4:
        keys["leak"] = ["rest", "l"]
        keys["combine"] = rng.choice(["({}) or ζL", "({}) and not ζL", "max({}, ζL)", "({}) + ζL"]).format(
            keys["combine"]
        )
    if "k" in keys["combine"]:
        keys |= {"constants": {"k": 2}, "set": {"k": "k"} if rng.random() < 0.6 else {}}
    if "p_i" in str(keys) and rng.random() < 0.3:
        keys["set"] = keys.get("set", {}) | {"p_i": rng.choice(["p", "p", "0.25"])}
    return keys


def random_size(rng, keys):
    if "group" not in keys:
        return rng.randint(1 + ("sorted" in keys["combine"]), 5)
    return dict(zip(keys["group"], rng.choice([(0, 2), (2, 0), (1, 1), (2, 3), (3, 1), (3, 2)]), strict=True))


def keys_of(combine, local=LINKS, calculus="sum-product", **more):
    return {"calculus": calculus, "combine": combine, "local": local, "n": 3} | more


def agrees(keys, rng, instances=4):
    """Both formulas and every step, for each state, at random sizes, states, numbers and constants."""
    data = json.loads(sg.Gate(**keys).formula().render("json"))
    assert data["status"] == "proved"
    for number in range(instances):
        letters = {name: rng.randint(1, 4) for name, value in keys.get("set", {}).items() if name == value}
        instance = Instance(keys, random_size(rng, keys), rng, letters)
        for y, restated in data["in_parameters"].items():
            texts = [restated, data["formula"][y] if isinstance(data["formula"], dict) else data["formula"]]
            texts += [step["expression"] for step in data["steps"] if y in step["y"] and not number]
            assert "P(" not in restated
            for text in texts:
                assert instance.value(text, int(y)) == instance.definition(int(y)), (keys, y, text)
    return data
