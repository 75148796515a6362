"""The right side of an equation, as a tree of the notation."""
