#!/usr/bin/env bash
# Installs what the build lacks, then configures build/. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/packages.sh
source cmake/kokkos.sh
dependencies=$PWD/build/dependencies

build_kokkos() (
  mkdir -p build
  echo "Building Kokkos and Kokkos Kernels with OpenMP into build/dependencies (log: build/dependencies.log)"
  install_kokkos "$dependencies" >build/dependencies.log
  touch "$dependencies/complete"
)

has_kokkos() {
  [ -e "$dependencies/complete" ] || cmake -S cmake/find_kokkos -B build/find_kokkos --fresh "$@" >/dev/null 2>&1
}

if command -v apt-get >/dev/null; then
  install_missing g++ gfortran cmake ninja-build git dpkg-dev xz-utils python3 procps pkgconf \
    libhdf5-dev libnetcdf-dev libopenmpi-dev openmpi-bin libcli11-dev nlohmann-json3-dev libgtest-dev libgmock-dev
  has_kokkos "$@" || build_kokkos
elif ! has_kokkos "$@"; then
  cat >&2 <<'TEXT'
Kokkos was not found. Install the dependencies in one of these ways, then run this again:
  spack install kokkos+openmp kokkos-kernels hdf5 netcdf-c openmpi cli11 nlohmann-json googletest cmake ninja  (then spack load them)
  conda install -c conda-forge kokkos hdf5 libnetcdf openmpi cli11 nlohmann_json gtest gmock cmake ninja cxx-compiler
With conda-forge, which has no Kokkos Kernels, add -DKERMES_KOKKOS_KERNELS=OFF.
TEXT
  exit 1
fi

cmake -S . -B build -G Ninja -DCMAKE_PREFIX_PATH="$dependencies" --log-level=WARNING "$@"
