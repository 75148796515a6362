"""Tables and entries. A view picks the rows, a printout spells the entries, and each format lays them out."""
