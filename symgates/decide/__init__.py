"""One decision procedure for claims about terms: a proof, a counterexample, or an honest "undecided"."""
