"""The files that hold a network, each as the keys of a network file or, for one node, of a gate file."""
