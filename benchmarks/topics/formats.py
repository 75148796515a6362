"""Tables in each format, and diagrams"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import symgates as sg
from benchmarks.harness import Measurement, best, command
from symgates.render.diagrams.drawing import draw_gate

LARGE = (("noisy-or", 14), ("uncertain-max", 8))
FORMATS = ("latex", "csv", "markdown", "json")
# A process of its own, since the peak that the system reports is that of all children so far.
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def table(name: str, n: int, format: str) -> float:
    return best(lambda: sg.gate(name, n).table().render(format))


def megabytes(*args: str) -> float:
    words = [sys.executable, "-c", PEAK, sys.executable, "-m", "symgates", *args, "-o", os.devnull]
    peak = int(subprocess.run(words, check=True, capture_output=True).stdout)
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def growth(what: str, small: object, large: object, format: str) -> Measurement:
    """The time of a large result against that of a small one, which the ratio of their lengths may not exceed."""
    times = [best(lambda result=result: result.render(format)) for result in (small, large)]
    ratio = len(large.render(format)) / len(small.render(format))
    return Measurement(what, times[1], "the small one", times[0], at_most=round(1.5 * ratio))


def measurements() -> Iterator[Measurement]:
    for name, n in LARGE:
        text = table(name, n, "text")
        for format in FORMATS:
            yield Measurement(f"{name} -n {n} as {format}", table(name, n, format), "text", text, at_most=2)
    others = [("noisy-xor", "latex"), ("noisy-k-of-n", "text"), ("noisy-k-of-n", "latex")]
    others += [("noisy-adder", "latex"), ("noisy-or-compound", "latex"), ("noisy-average", "text")]
    for name, format in [("noisy-or", format) for format in ("text", *FORMATS)] + others:
        peak = megabytes("table", name, "-n", "16", "--format", format)
        yield Measurement(f"memory for {name} -n 16 as {format}", peak, "allowed", 300, at_most=1, unit="MB")
    with tempfile.TemporaryDirectory() as folder:
        vote = " + ".join(f"{1 + i % 4}*ζ{i}" for i in range(1, 17)) + " >= 20"
        path = os.path.join(folder, "vote.toml")
        for calculus, weight in (("max-tnorm", "q_i"), ("sum-product", "q_i"), ("sum-product", "q_i*s")):
            gate = sg.Gate(calculus=calculus, combine=vote, n=16, local={0: [1, 0], 1: [weight, "rest"]})
            gate.show().save(path)
            peak = megabytes("table", path, "--format", "latex")
            what = f"memory for a weighted vote of 16 over `{weight}` as latex, {calculus}"
            yield Measurement(what, peak, "allowed", 300, at_most=1, unit="MB")
    text = command("table", "uncertain-max")
    latex = command("table", "uncertain-max", "--format", "latex")
    yield Measurement("the command, for a small table as LaTeX", latex, "text", text, at_most=2)
    tables = [sg.gate("noisy-or", n).table() for n in (11, 14)]
    yield growth("LaTeX for 8 times the rows", *tables, "latex")
    entries = [sg.gate("noisy-or", n).derive(1, [1] * n) for n in (1000, 10_000)]
    yield growth("LaTeX for an entry with 10,000 parents, not 1,000", *entries, "latex")
    yield Measurement("16,384 rows in a notebook", best(tables[1]._repr_latex_))
    drawings = [draw_gate(sg.gate("noisy-or", n).model) for n in (25, 250)]
    for format in ("tikz", "dot"):
        yield growth(f"{format} for 250 parents, not 25", *drawings, format)
