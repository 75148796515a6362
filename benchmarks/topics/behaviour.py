"""Properties, comparisons and plots"""

from collections.abc import Callable, Iterator

import symgates as sg
from benchmarks.harness import Measurement, best, command


def properties(name: str, n: int) -> None:
    assert "undecided" not in sg.gate(name, n).properties().verdicts.values()


def compare(n: int) -> None:
    assert sg.compare("noisy-or", "uncertain-or", n=n).exit_status == 0


def growth(what: str, action: Callable[[int], object], small: int, large: int, factor: float) -> Measurement:
    """`factor` is how much more there is to examine at the large size."""
    times = [best(lambda n=n: action(n), 3) for n in (small, large)]
    return Measurement(
        f"{what}, n = {large}", times[1], f"n = {small}", times[0], at_most=round(1.5 * factor)
    )


def measurements() -> Iterator[Measurement]:
    table = command("table", "noisy-or")
    for words in ("properties noisy-or", "compare noisy-or uncertain-or", "plot noisy-or uncertain-or -n 8"):
        yield Measurement(f"symgates {words}", command(*words.split(), repeats=3), "a small table", table)
    for name, n in (("noisy-max", 3), ("uncertain-max", 5), ("noisy-k-of-n", 6)):
        yield Measurement(
            f"properties of {name}, n = {n}", best(lambda name=name, n=n: properties(name, n), 3)
        )
    # 8 times the rows, each with longer entries and more neighbours to be compared with.
    for name in ("noisy-or", "uncertain-or"):
        yield growth(
            f"properties of {name}", lambda n, name=name: properties(name, n), 7, 10, 8 * (10 / 7) ** 2
        )
    yield growth("compare noisy-or uncertain-or", compare, 5, 8, 8 * 8 / 5)
    yield growth("plot against causes", lambda n: sg.plot("noisy-or", "uncertain-or", n=n), 100, 1000, 10)
    yield Measurement(
        "a plot as PNG", best(sg.plot("noisy-or", "uncertain-or", against=["q_i", "κ_i"]).image)
    )
