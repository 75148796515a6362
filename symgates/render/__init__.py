"""Results as text, LaTeX, data and code. Every layout is a file in templates/."""
