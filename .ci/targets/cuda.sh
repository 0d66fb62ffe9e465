#!/usr/bin/env bash
# Compiles the kernels with nvcc for sm_90. Quick: those of the library.
set -euo pipefail
source .ci/targets/common.sh
source .ci/targets/kokkos5.sh

if ! command -v nvcc >/dev/null; then
  echo "There is no nvcc on the PATH. Install the CUDA toolkit, which needs no GPU." >&2
  exit 1
fi
with_nvcc() {
  compile_kernels Cuda 'KOKKOS_ARCH_HOPPER(90)?' "$1" nvcc -x cu -std=c++20 -arch=sm_90 -extended-lambda \
    -Xcompiler -fopenmp --Werror cross-execution-space-call "${@:2}"
}
if is_quick; then with_nvcc 'kermes_.*'; else with_nvcc '.*'; fi
with_nvcc "$parts_with_twins" -DKERMES_PORTABLE_KERNELS
