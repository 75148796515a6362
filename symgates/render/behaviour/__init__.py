"""Properties, comparisons and curves."""
