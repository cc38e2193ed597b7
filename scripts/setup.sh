# shellcheck shell=bash
# Shared by the scripts: installs what is missing, and builds. Everything it prints goes to stderr.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

build_packages=(ninja-build libcli11-dev libcsv-dev libdnnl-dev libfast-float-dev libfmt-dev
  libhwy-dev libjs-chart.js libtomlplusplus-dev libutf8proc-dev libxxhash-dev nlohmann-json3-dev robin-map-dev)

has_apt() { command -v apt-get > /dev/null; }

install_missing() {
  has_apt || return 0
  local installed package missing=() as_root=()
  installed=$(dpkg-query --show --showformat '${Package} ${db:Status-Status}\n' "$@" 2> /dev/null || true)
  for package in "$@"; do
    [[ $'\n'$installed$'\n' == *$'\n'"$package installed"$'\n'* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing with apt-get: ${missing[*]}"
  if ((EUID != 0)); then
    if ! command -v sudo > /dev/null; then
      echo "That needs root, and there is no sudo. Have an administrator install them."
      exit 1
    fi
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}" > /dev/null
} >&2 < /dev/null

# configure PRESET [CMAKE OPTIONS]
configure() {
  local output
  output=$(cmake -S "$root" --preset "$@" 2>&1) && return
  echo "$output"
  has_apt || echo "qlearn needs GCC 16, CMake 4.4, Ninja, and these libraries with their headers:" \
    "Chart.js, CLI11, libcsv, fast_float, fmt, Highway, oneDNN, toml++, utf8proc, xxHash, nlohmann-json and robin-map."
  exit 1
} >&2

# build PRESET [TARGET]
build() {
  # The lock makes scripts that start together take turns.
  flock "$root/build/$1" cmake --build "$root/build/$1" --parallel "$(nproc)" --target "${2:-all}" |
    { grep --line-buffered --invert-match -e 'no work to do' -e 'Re-checking globbed' || true; }
} >&2 < /dev/null

python=$root/build/venv/bin/python

# Makes build/venv, with the Python packages that the tests and linters need, and enters it.
install_python_packages() {
  install_missing python3-dev python3-venv
  mkdir -p "$root/build"
  {
    flock 9
    [[ -x $root/build/venv/bin/pip ]] || python3 -m venv "$root/build/venv"
    export PATH="$root/build/venv/bin:$PATH" PIP_DISABLE_PIP_VERSION_CHECK=1
    pip install --quiet --no-compile --requirement "$root/python/requirements-dev.txt"
  } 9> "$root/build/venv.lock"
}

# Builds the Python package in build/release/python.
build_python_package() {
  install_missing "${build_packages[@]}"
  install_python_packages
  configure release -DQLEARN_PYTHON=ON -DPython_EXECUTABLE="$python"
  build release qlearn_python
}
