"""What a big operator or a quantifier binds, and what that runs over."""
