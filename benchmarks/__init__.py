"""Benchmarks and simulations: the source of every figure in the docs."""
