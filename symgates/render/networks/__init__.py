"""Answers to queries, and networks in other tools' formats."""
