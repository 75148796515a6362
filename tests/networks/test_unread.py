"""Decisions, utilities and other nodes without probabilities stop just the questions that depend on them."""

import re

import pytest
from manual import ROOT, refusal, run
from reference import seeded

import symgates as sg

DECISION = ROOT / "tests" / "cases" / "networks" / "decision.xdsl"


def test_a_question_that_no_decision_influences_is_answered():
    assert sg.network(DECISION).query("Rust").entries == {"State0": 0.2, "State1": 0.8}
    assert [own.node for own in sg.network(DECISION).sensitivity("Rust=State0")] == ["Rust", "Rust"]
    assert "depends on Repair. It is a decision node" in refusal("query", DECISION, "Repair")
    assert "depends on Repair" in refusal("query", DECISION, "Rust", "--given", "Repair=Now", "--joint")
    assert "depends on Cost. It is a utility node" in refusal(
        "query", DECISION, "Cost", "--given", "Repair=Now"
    )
    assert "it is a utility node" in refusal("table", f"{DECISION}:Cost")
    assert "has no entries" in refusal("query", DECISION, "Rust", "--vary", "t=P(Repair=Now)")


@pytest.mark.parametrize("format", ["toml", "bif", "pgmx"])
def test_a_file_leaves_them_out_and_says_so(format):
    result = run("export", DECISION, "--format", format)
    assert "Repair, Cost: left out" in result.stderr
    assert "Rust" in result.stdout and not re.search("Repair|Cost", result.stdout)


def diagram(graph, seeds, decisions=()):
    nodes = []
    for name, parents in graph.items():
        rng, kind = seeded(name, seeds[name]), "decision" if name in decisions else "cpt"
        numbers = " ".join(f"{p} {1 - p}" for p in (rng.random() for _ in range(2 ** len(parents))))
        nodes.append(
            f'<{kind} id="{name}"><state id="a"/><state id="b"/><parents>{" ".join(parents)}</parents>'
            f"<probabilities>{numbers}</probabilities></{kind}>"
        )
    return f"<smile><nodes>{''.join(nodes)}</nodes></smile>"


def test_a_question_is_refused_just_where_a_policy_would_change_it(tmp_path, rounds=range(40)):
    def network(*args):
        (tmp_path / "net.xdsl").write_text(diagram(*args))
        return sg.network(tmp_path / "net.xdsl")

    outcomes = set()
    for seed in rounds:
        rng, names = seeded("unread", seed), list("ABCDEF")
        graph = {name: rng.sample(names[:k], min(k, rng.randint(0, 2))) for k, name in enumerate(names)}
        decision, seeds = rng.choice(names), dict.fromkeys(names, seed)
        one, other = (network(graph, seeds | {decision: policy}) for policy in "xy")
        unread = network(graph, seeds, [decision])
        for _ in range(6):
            asked, *seen = rng.sample(names, rng.randint(1, 4))
            question = {"asked": asked, "given": dict.fromkeys(seen, "a"), "joint": rng.random() < 0.2}
            due = one.query(**question).entries
            outcomes.add(is_settled := due == pytest.approx(other.query(**question).entries, abs=1e-11))
            if is_settled:
                assert unread.query(**question).entries == pytest.approx(due)
            else:
                with pytest.raises(sg.InputError, match=f"depends on {decision}"):
                    unread.query(**question)
    assert len(outcomes) == 2
