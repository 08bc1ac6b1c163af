"""The name of NVIDIA's flash tool, for code that speaks of the tool and need not compile it."""

FLINT = "mstflint"  # the program, its package, and the source of its gaps
