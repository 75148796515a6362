"""All that a paper says about a gate, put together from the other results."""
