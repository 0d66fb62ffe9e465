#!/usr/bin/env bash
# Installs what the build lacks, then configures build/. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/packages.sh
dependencies=$PWD/build/dependencies

# Debian's binary Kokkos has no OpenMP, so both libraries come from the source package of Trilinos.
fetch_trilinos() {
  download_source trilinos
  tar -xf trilinos_*.orig.tar.* --strip-components=2 --wildcards --no-wildcards-match-slash \
    '*/packages/kokkos' '*/packages/kokkos-kernels'
}

install_project() {
  cmake -S "$1" -B "$1-build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=17 \
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_PREFIX="$dependencies" \
    -DCMAKE_PREFIX_PATH="$dependencies" "${@:2}"
  cmake --build "$1-build" --target install
}

build_kokkos() (
  echo "Building Kokkos and Kokkos Kernels with OpenMP into build/dependencies (log: build/dependencies.log)"
  rm -rf build/sources && mkdir -p build/sources && cd build/sources
  fetch_trilinos
  install_project kokkos -DKokkos_ENABLE_OPENMP=ON >../dependencies.log
  install_project kokkos-kernels -DKokkosKernels_ADD_DEFAULT_ETI=OFF >>../dependencies.log
  cd .. && rm -rf sources && touch dependencies/complete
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
