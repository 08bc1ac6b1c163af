"""Does the job of get-pip.py with the pip that the interpreter ships. Runs on Python 3.6 too.

ansible-test starts each of its environments with a get-pip.py from its cache, and downloads one if none is there.
"""

import ensurepip
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

# Debian and Fedora keep the wheel outside the standard library.
folders = [Path(ensurepip.__file__).with_name("_bundled"), sysconfig.get_config_var("WHEEL_PKG_DIR")]
wheels = [wheel for folder in folders if folder for wheel in Path(folder).glob("pip-*.whl")]
if not wheels:
    sys.exit(f"{sys.executable} ships no pip; install its venv package")

arguments = [argument for argument in sys.argv[1:] if argument not in ("--no-setuptools", "--no-wheel")]
command = [sys.executable, "-m", "pip", "install", "--ignore-installed", *arguments]
sys.exit(subprocess.call(command, env=dict(os.environ, PYTHONPATH=str(wheels[0]))))
