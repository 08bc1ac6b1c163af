#!/usr/bin/env bash
# Usage: find-python.sh VERSION...
# Prints the path of a Python of one of these versions: $PYTHON, one on PATH, one of pyenv's, or else conda-forge's.
set -euo pipefail

conda_prefix=$(cd "$(dirname "$0")/.." && pwd)/.build/python-$1
versions=("$@")

# Runs the candidate, because a pyenv shim exists even for a version that is not selected.
accept() {
    "$1" -c '
import sys
if "%d.%d" % sys.version_info[:2] not in sys.argv[1:]:
    sys.exit(1)
print(sys.executable)' "${versions[@]}" 2>/dev/null
}

accept "${PYTHON:-python3}" && exit
for version in "${versions[@]}"; do
    for candidate in "python$version" "${PYENV_ROOT:-$HOME/.pyenv}/versions/$version".*/bin/python; do
        accept "$candidate" && exit
    done
done

accept "$conda_prefix/bin/python" && exit
if command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --root-prefix "${conda_prefix%/*}/micromamba" --prefix "$conda_prefix" \
        --override-channels --channel conda-forge "python=$1" >&2 && accept "$conda_prefix/bin/python" && exit
fi

echo "No Python ${versions[*]} is on PATH or in pyenv, and micromamba could not supply one." >&2
exit 1
