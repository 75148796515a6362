"""Formulas for any number of causes: found from `combine`, and proved by induction."""
