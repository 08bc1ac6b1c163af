"""Lets a host's Python take a module's code from toolchain.precompile(), rather than compile it at every task.

That is most of what a task costs. The benchmarks turn this off, since real hosts do pay for it.
"""

import _imp
import marshal
import os
import sys
import zipimport

_FOLDER = os.path.join(os.path.dirname(__file__), "__pycache__", sys.implementation.cache_tag)
_compile = getattr(zipimport, "_compile_source", None)  # Python 3.6 has it in C


def _cached(path, source, *more):
    try:
        with open(os.path.join(_FOLDER, _imp.source_hash(0, source).hex()), "rb") as file:
            return marshal.loads(file.read())
    except OSError:
        return _compile(path, source, *more)


if _compile:
    zipimport._compile_source = _cached
