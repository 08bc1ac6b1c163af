"""Compile the simulator's C files and its Python, once."""

import _imp
import compileall
import functools
import hashlib
import importlib.util
import marshal
import os
import shutil
import subprocess
import sys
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


def gateway():
    return native("gateway", "-shared", "-fPIC")


@functools.cache
def precompile():
    """Hosts see the simulator's code and the modules' read-only, and Ansible keeps no bytecode of a collection.

    Returns a folder for what Ansible packs from exactly these sources.
    """
    ours = [HERE.parents[1] / "plugins" / name for name in ("modules", "module_utils")]
    for folder in (HERE, *ours):
        compileall.compile_dir(folder, quiet=2)
    cache = HERE / "site/__pycache__" / sys.implementation.cache_tag
    cache.mkdir(parents=True, exist_ok=True)
    ansibles = Path(importlib.util.find_spec("ansible").origin).with_name("module_utils")
    digest = hashlib.sha256(str(ansibles).encode())
    folders = (*ours, HERE.parents[1] / "plugins/plugin_utils", ansibles)
    for path in sorted(path for folder in folders for path in folder.rglob("*.py")):
        source = path.read_bytes()
        digest.update(path.name.encode() + source)
        product = cache / _imp.source_hash(0, source).hex()
        if not product.exists():
            draft = product.with_suffix(f".{os.getpid()}")
            draft.write_bytes(marshal.dumps(compile(source, str(path), "exec", dont_inherit=True)))
            draft.replace(product)
    return HERE / "__pycache__" / f"packed-{digest.hexdigest()[:12]}"
