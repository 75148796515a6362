"""Results as SymPy expressions."""
