"""From a grid of text to claims, by rules that hold for every format."""
