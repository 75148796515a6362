"""Each topic has a docstring of one line, its title, and yields its `measurements()`."""
