# shellcheck shell=bash
# Shared by the Python tests' scripts: enters build/venv, and builds the package in build/release.

# shellcheck source=scripts/setup.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/setup.sh"
cd "$root" || exit

install_missing "${build_packages[@]}" python3-dev python3-venv
[[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
export PATH="$root/build/venv/bin:$PATH" PIP_DISABLE_PIP_VERSION_CHECK=1
pip install --quiet --requirement python/requirements-dev.txt

configure release -DQLEARN_PYTHON=ON -DPython_EXECUTABLE="$root/build/venv/bin/python"
build release qlearn_python
