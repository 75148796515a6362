"""Terms over parameters, the calculi that combine them, and their order, normal forms and printing."""
