"""Inference and structure in networks of tables and gates."""
