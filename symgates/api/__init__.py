"""The Python interface: one call for each command, and results that print well."""
