"""Run every topic, or those named, and print a Markdown table for each."""

import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Measurement


def amount(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def line(found: Measurement) -> str:
    cells = [found.what, amount(found.ours, found.unit), "", "", ""]
    if found.reference is not None:
        ratio = found.reference / found.ours if found.faster else found.ours / found.reference
        cells[2] = f"{found.against}: {amount(found.reference, found.unit)}"
        speed = " as fast" if found.faster else ""
        cells[3] = (f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.2g}×") + speed
        if found.faster or found.at_most:
            met = ratio >= found.faster if found.faster else ratio <= (found.at_most or 0)
            cells[4] = (f"≥ {found.faster:g}×" if found.faster else f"≤ {found.at_most:g}×") + (
                "" if met else " **missed**"
            )
    return f"| {' | '.join(cells)} |"


def report(topic: str) -> None:
    module = import_module(f"benchmarks.topics.{topic}")
    print(f"\n### {module.__doc__}\n\n| what | symgates | reference | ratio | goal |\n|---|---|---|---|---|")
    for measurement in module.measurements():
        print(line(measurement), flush=True)


topics = sys.argv[1:] or [
    topic.name for topic in pkgutil.iter_modules([str(Path(__file__).parent / "topics")])
]
if len(topics) == 1:
    report(*topics)
else:  # a garbage collection takes longer with each library that an earlier topic has loaded
    for topic in topics:
        subprocess.run([sys.executable, "-m", "benchmarks", topic], check=True)
