"""Importing this first takes a third off what a module's own code costs. An audit pays that on every host."""

import atexit
import functools
import gc
import zipimport

# From Python 3.8 on, zipimport unpacks and compiles each file twice in a row: to learn its name, and to run it.
_load = vars(zipimport).get("_get_module_code")
if _load:
    vars(zipimport)["_get_module_code"] = functools.lru_cache(maxsize=1)(_load)

# A short life needs little garbage collection. The round at the exit passes over what is frozen; 3.6 cannot freeze.
gc.set_threshold(100000)
if hasattr(gc, "freeze"):
    atexit.register(gc.freeze)
