"""Benchmarks. Each is a ratio of two things that are measured side by side."""
