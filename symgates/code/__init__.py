"""Generated code: one description of a gate's computation, printed in Python, NumPy, C or R."""
