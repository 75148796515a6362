"""How an answer depends on every parameter and weight, from one backward pass of the elimination that gives it.

Each world takes one entry from each table, so a joint weight W is the ⊕ over a table's entries of entry ⊗ gain, and
no gain depends on that table. Under sum the gains are derivatives. Under max they give W as a function of any entry.
"""
