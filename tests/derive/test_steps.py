"""The derivation of an entry: each step is proved equal to the next."""

import itertools
import json

import pytest
from manual import EXAMPLES, refusal, run
from reference import CALCULI, brute_force, evaluate, random_gate, random_values, seeded, tnorms_of

import symgates as sg

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")


def steps_of(gate, y, given):
    return json.loads(gate.steps(y, given).render("json"))["steps"]


def require_proved(gate, y, given):
    texts = [step["expression"] for step in steps_of(gate, y, given)]
    assert texts[-1] == str(gate.derive(y, given)).partition("\n")[0]
    for before, after in itertools.pairwise(texts):
        claim = sg.prove(f"{before} == {after}", calculus=gate.calculus, assume=gate.assumptions)
        assert claim.verdict == "proved", (before, after)
    return texts


@pytest.mark.parametrize("name", sg.gates())
def test_steps_of_the_catalogue(name):
    gate, rng = sg.gate(name), seeded(name)
    for y in gate.output.states:
        require_proved(gate, y, [parent.states[-1] for parent in gate.parents])
        require_proved(gate, y, [rng.choice(parent.states) for parent in gate.parents])


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(12))
def test_steps_of_a_random_gate(calculus, seed):
    rng = seeded("steps", calculus, seed)
    keys = random_gate(rng, calculus, most_parents=3)
    gate, values, times = sg.Gate(**keys), random_values(rng, keys), rng.choice(tnorms_of(calculus))
    given = [parent.states[-1] for parent in gate.parents]
    for y, expected in enumerate(brute_force(keys, values, times)[-1]):
        assert {evaluate(text, values, times) for text in require_proved(gate, y, given)} == {expected}


def test_the_laws_are_named():
    def laws(gate, y, given):
        return " ".join(step["law"] for step in steps_of(gate, y, given))

    assert "complement" in laws(sg.gate("noisy-or"), 1, (1, 1))
    assert "normalisation" in laws(sg.gate("uncertain-max"), 1, (2, 1))
    assert "assumption" in laws(sg.gate("uncertain-max", assume="κ02_i <= κ12_i"), 1, (2, 2))
    assert "assumption" not in laws(sg.gate("uncertain-max"), 1, (2, 2))
    assert "absorption" in laws(sg.gate("uncertain-or", calculus="max-min", set={"κ2": "κ1"}), 0, (1, 1))
    assert "threshold" in laws(sg.gate(EXAMPLES / "marseille.toml"), 1, "no,marge,no,no,no,no")


def test_the_first_step_lists_the_terms_of_the_definition():
    output = run("entry uncertain-and --given 1,1 --y 0 --steps").stdout
    assert "= max(κ1*κ2, κ1*1, 1*κ2)" in output


def test_a_derivation_too_long_to_read_is_refused():
    assert "smaller n" in refusal(
        f"entry noisy-k-of-n -n 60 --set k=9 --given {','.join('1' * 60)} --y 1 --steps"
    )
