"""Importing this first takes a third off what a module's own code costs. An audit pays that on every host."""

import functools
import gc
import zipimport

# From Python 3.8 on, zipimport compiles each file twice in a row: to learn its name, and to run it.
_compile = vars(zipimport).get("_compile_source")
if _compile:
    vars(zipimport)["_compile_source"] = functools.lru_cache(maxsize=1)(_compile)

# What Ansible has loaded stays to the end, so the garbage collector need not search it. Python 3.6 cannot be told.
if hasattr(gc, "freeze"):
    gc.freeze()
