"""The LaTeX alone: from a document to the phrases of its equations, before any letter has a meaning."""
