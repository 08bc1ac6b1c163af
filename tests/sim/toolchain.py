"""Compile the simulator's two C files and its Python, once."""

import compileall
import functools
import hashlib
import os
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent


@functools.cache
def native(name, *flags):
    """Return the path of native/NAME.c, compiled."""
    source = HERE / "native" / f"{name}.c"
    product = HERE / "__pycache__" / f"{name}-{hashlib.sha256(source.read_bytes()).hexdigest()[:12]}"
    if not product.exists():
        if not shutil.which("cc"):
            raise RuntimeError("The simulator needs a C compiler: install gcc and libc6-dev.")
        product.parent.mkdir(exist_ok=True)
        draft = f"{product}.{os.getpid()}"
        subprocess.run(["cc", "-O1", "-Wall", "-U_FORTIFY_SOURCE", *flags, "-o", draft, source], check=True)
        os.replace(draft, product)
    return product


def launcher():
    return native("enter")


def preload():
    return native("preload", "-shared", "-fPIC")


@functools.cache
def precompile():
    """Hosts see the simulator's code read-only, and would compile it again on every call."""
    compileall.compile_dir(HERE, quiet=2)
