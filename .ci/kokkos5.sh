#!/usr/bin/env bash
# Runs the tests on Kokkos 5 with OpenMP and GCC 14, and compiles every kernel file against it with nvcc.
# usage: kokkos5.sh [openmp | cuda [TARGET...]]    With no argument it does both.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/cache.sh
part=${1:-both}
kokkos=$PWD/build/kokkos5/package build=build/kokkos5/build
lib=$kokkos/usr/lib/x86_64-linux-gnu

[ -e "$kokkos/complete" ] || .ci/unpack_kokkos5.sh "$kokkos"
touch "$kokkos/complete"

# The package needs the newer C and C++ libraries that were unpacked with it.
linking=-Wl,--allow-shlib-undefined,--disable-new-dtags,-rpath,$lib,--dynamic-linker=$lib/ld-linux-x86-64.so.2
linking+=" -L$kokkos/usr/lib/gcc/x86_64-linux-gnu/14" # before those that the C and Fortran compilers bring
cmake -S . -B $build -G Ninja --log-level=WARNING -DKokkos_DIR="$lib/cmake/Kokkos" -DKERMES_KOKKOS_KERNELS=OFF \
  -DCMAKE_CXX_COMPILER="$kokkos/g++-14" -DCMAKE_UNITY_BUILD=ON \
  -DCMAKE_EXE_LINKER_FLAGS="$linking" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

if [ "$part" != cuda ]; then
  cmake --build $build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
  ctest --test-dir $build --output-on-failure --no-tests=error --parallel "$(nproc)" --exclude-regex install_by_fetch_content
fi

[ "$part" != openmp ] || exit 0
if ! command -v nvcc >/dev/null; then
  echo "There is no nvcc on the PATH. Install the CUDA toolkit, which needs no GPU, or run '$0 openmp'." >&2
  exit 1
fi
python3 .ci/compile_with_nvcc.py $build/compile_commands.json "$kokkos/usr/include/kokkos" "$kokkos/cuda-include" "${@:2}"
