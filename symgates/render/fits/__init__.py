"""Fitted parameters, and the gates that fit a table."""
