"""From numbers back to a gate: its parameters from a table or from cases, and which gate it is."""
