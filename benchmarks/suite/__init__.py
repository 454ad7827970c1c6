"""Drives the benchmark programs, and writes their tables and figures. Start it with benchmarks/run."""
