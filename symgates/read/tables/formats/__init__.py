"""Each format of tables, read into grids of text."""
