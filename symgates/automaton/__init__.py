"""The combination function f as an automaton that reads one latent variable at a time, and the fold over it."""
