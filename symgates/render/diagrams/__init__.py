"""Diagrams of gates and networks."""
