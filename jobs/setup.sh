#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing, and builds build/spate.
#
#   jobs/setup.sh [--tests]      --tests also builds build/spate-tests
#
# It looks for tools and libraries, not for packages, so those from environment modules or conda
# count too. SPATE_CMAKE_OPTIONS holds further options for CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

missing=()
need() {
  local package=$1
  shift
  "$@" &>/dev/null || missing+=("$package")
}

need_library() {
  need "$1" pkg-config --exists "$2"
}

has_parallel_hdf5() {
  command -v h5pcc || command -v h5pcc.openmpi || command -v h5pcc.mpich || [[ -n ${HDF5_ROOT:-} ]]
}

has_dragonbox() {
  compgen -G '/usr/include/dragonbox*' || compgen -G '/usr/local/include/dragonbox*' || [[ -n ${dragonbox_ROOT:-} ]]
}

has_python_module() {
  python3 -c "import $1" || /usr/bin/python3 -c "import $1"
}

list_missing() {
  need gcc command -v "${CC:-cc}"
  need g++ command -v "${CXX:-c++}"
  need make command -v make
  need cmake command -v cmake
  need pkg-config command -v pkg-config
  need openmpi-bin command -v mpirun
  need libopenmpi-dev mpicc -E -include mpi.h -x c /dev/null
  need libhdf5-openmpi-dev has_parallel_hdf5
  need libdragonbox-dev has_dragonbox
  need_library libarchive-dev libarchive
  need_library libinih-dev inih
  need_library libisal-dev libisal
  need_library libjansson-dev jansson
  need_library libpopt-dev popt
  need_library libxxhash-dev libxxhash
}

list_missing_for_tests() {
  need_library libcriterion-dev criterion
  need bzip2 command -v bzip2
  need xz-utils command -v xz
  need zstd command -v zstd
  need python3-dev python3 -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")'
  need python3-venv python3 -c 'import ensurepip'
  need python3-h5py has_python_module h5py
  need python3-matplotlib has_python_module matplotlib
  need python3-scipy has_python_module scipy
}

install_missing() {
  ((${#missing[@]} > 0)) || return 0
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]}" >/dev/null; then
    echo "Spate needs these, and cannot install them here (Debian's names): ${missing[*]}" >&2
    exit 1
  fi
  echo "Installing missing packages: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq || echo "Going on with the package lists at hand." >&2
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

targets=(spate spate_shared)
list_missing
if [[ ${1:-} == --tests ]]; then
  targets+=(spate-tests)
  list_missing_for_tests
fi
install_missing

echo "Building in $PWD/build, which takes a few minutes the first time"
read -ra options <<<"${SPATE_CMAKE_OPTIONS:-}"
cmake -B build -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF "${options[@]}" | sed -n 's/^-- Building/This builds/p'
cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${targets[@]}"
