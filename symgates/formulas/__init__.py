"""Formulas for any number of causes: derived from `combine` by laws, and proved a second time."""
