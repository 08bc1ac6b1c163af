"""The recipes of docs/recipes on simulated hosts, for the tests and for `make practice`."""
