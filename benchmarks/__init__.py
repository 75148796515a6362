"""Speed, measured beside references. `python -m benchmarks` runs it all."""
