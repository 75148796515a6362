"""Run every topic, or those named, and print a Markdown table for each."""

import pkgutil
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Measurement


def amount(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def line(it: Measurement) -> str:
    cells = [it.what, amount(it.ours, it.unit), "", "", ""]
    if it.reference is not None:
        ratio = it.reference / it.ours if it.faster else it.ours / it.reference
        cells[2] = f"{it.against}: {amount(it.reference, it.unit)}"
        speed = " as fast" if it.faster else ""
        cells[3] = (f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.2g}×") + speed
        if it.faster or it.at_most:
            met = ratio >= it.faster if it.faster else ratio <= (it.at_most or 0)
            cells[4] = (f"≥ {it.faster:g}×" if it.faster else f"≤ {it.at_most:g}×") + (
                "" if met else " **missed**"
            )
    return f"| {' | '.join(cells)} |"


topics = [it.name for it in pkgutil.iter_modules([str(Path(__file__).parent / "topics")])]
for topic in sys.argv[1:] or topics:
    module = import_module(f"benchmarks.topics.{topic}")
    print(f"\n### {module.__doc__}\n\n| what | symgates | reference | ratio | goal |\n|---|---|---|---|---|")
    for measurement in module.measurements():
        print(line(measurement), flush=True)
