"""These benchmarks and simulations are the source of every figure in docs/figures.md.

`make bench` installs the libraries that we compare with, and runs the benchmarks of speed. `make bench
ARGS=games` runs one benchmark.
"""
