"""What others have published, held as data, to be compared with a fresh derivation."""
