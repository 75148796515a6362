"""LaTeX as text: its files, its commands and its markup, for tables and equations alike."""
