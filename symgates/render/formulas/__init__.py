"""Formulas for any n and derivations, with their proofs, in each language."""
