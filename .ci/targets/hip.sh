#!/usr/bin/env bash
# Compiles the kernels with Clang for AMD's gfx942. Quick: the sorts and the histograms.
set -euo pipefail
source .ci/targets/common.sh
source .ci/targets/kokkos5.sh
install_missing clang-22 clang-tools-22 lld-22 libomp-22-dev

unpack_rocm() {
  debian sid amd64 download libamdhip64-dev rocm-device-libs-21
  unpack_packages
}
once rocm unpack_rocm

parts='.*'
if is_quick; then parts=$parts_with_twins; fi
compile_kernels HIP 'KOKKOS_ARCH_AMD_(GFX942|GPU)' "$parts" clang++-22 -x hip -std=c++20 -O1 -fopenmp -Wno-pass-failed \
  --offload-arch=gfx942 -fno-gpu-rdc -D__AMDGCN_WAVEFRONT_SIZE=64 -ffp-contract=off --rocm-path="$targets/rocm/usr" \
  --rocm-device-lib-path="$(dirname "$(find "$targets/rocm" -name ocml.bc)")"
