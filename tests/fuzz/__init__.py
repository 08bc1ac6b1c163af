"""Fuzzing of every parser: `make fuzz`. The table of targets also serves the property tests."""
