# Installs what is missing. `./dev` and the scripts in this folder source it, with `build` set.
# shellcheck shell=bash

has() { command -v "$1" >/dev/null; }
may_install() { [[ ${CLTALLY_NO_INSTALL:-0} == 0 ]]; }
has_apt() { has apt-get && has dpkg-query; }

fail() {
  echo "dev: $*" >&2
  exit 2
}

# ROOT. With paths relative to it, a build of a copy elsewhere finds what the first build compiled.
# CMake heeds the launchers only in a new build folder.
use_compiler_cache() {
  has ccache || return 0
  export CCACHE_BASEDIR=$1 CCACHE_NOHASHDIR=1
  # What ccache asks for before it takes precompiled headers.
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_ctime,include_file_mtime
  export CMAKE_C_COMPILER_LAUNCHER=${CMAKE_C_COMPILER_LAUNCHER-ccache}
  export CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER-ccache}
}

# Shows its hundreds of lines only if it fails.
apt_get() {
  local as_root=() log
  ((EUID == 0)) || as_root=(sudo)
  log=$("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@" 2>&1) ||
    { echo "$log" && false; }
}

need_packages() {
  may_install || return 0
  if ! has_apt; then
    [[ ${command:-} == run && -x $build/bin/cltally ]] ||
      echo "dev: this is not Debian or Ubuntu, so install your system's equivalents of: $*"
    return 0
  fi
  local package missing=() offered=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || has sudo || fail "there is no sudo. As root, run: apt-get install ${missing[*]}"

  echo "dev: installing, which may take some minutes: ${missing[*]}"
  apt_get update || echo "dev: going on with the old package lists"
  for package in "${missing[@]}"; do
    if [[ $(LC_ALL=C apt-cache policy "$package") =~ Candidate:\ [0-9] ]]; then
      offered+=("$package")
    else
      echo "dev: this system does not offer $package; whatever needs it will be left out"
    fi
  done
  apt_get install -y --no-install-recommends "${offered[@]}" || fail "could not install ${offered[*]}"
  must_configure=yes
}

missing_modules() {
  python3 - "$@" <<'PYTHON'
import sys
from importlib import metadata

for requirement in sys.argv[1:]:
    name, _, pinned = requirement.partition("==")
    try:
        if pinned not in ("", metadata.version(name)):
            print(requirement)
    except metadata.PackageNotFoundError:
        print(requirement)
PYTHON
}

# The python3 on PATH need not be the system's, so what it lacks comes from PyPI, into build/venv.
need_modules() {
  has python3 || need_packages python3
  has python3 || fail "Python 3.10 or later is needed"
  [[ -n $(missing_modules "$@") ]] && may_install || return 0
  if ! "$build/venv/bin/python3" -m pip --version &>/dev/null; then
    python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
    python3 -m venv --clear --system-site-packages "$build/venv" || fail "could not make $build/venv"
  fi
  export PATH=$build/venv/bin:$PATH
  local missing
  missing=$(missing_modules "$@")
  # shellcheck disable=SC2086 # a list of words
  [[ -z $missing ]] || python3 -m pip install --disable-pip-version-check --no-compile $missing ||
    fail "could not install" $missing
}
