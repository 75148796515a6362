"""Verdicts on what people claim about a gate."""
