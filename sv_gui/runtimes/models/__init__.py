"""Models as workloads: their weights, their float64 reference, and the runtimes that take them."""
