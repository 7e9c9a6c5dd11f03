"""Corpus readers, metrics, benchmarks and the published results."""
