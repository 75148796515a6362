"""Users' files and keys, checked and turned into models."""
