"""Tables as people have them, read into claims about the entries of a gate."""
