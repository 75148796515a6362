"""The layout of every file that symgates writes. Installed as `symgates.templates`."""
