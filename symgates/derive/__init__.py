"""Closed forms: a plan from the shape of f, then that plan over the local weights."""
