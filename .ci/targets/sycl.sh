#!/usr/bin/env bash
# Checks the kernels' device syntax with DPC++. Quick: the sorts and the histograms.
set -euo pipefail
source .ci/targets/common.sh
source .ci/targets/kokkos5.sh
install_missing libomp-22-dev
once dpcpp from_conda_forge dpcpp_impl_linux-64=2025.3.2 opencl-headers

parts='.*'
if is_quick; then parts=$parts_with_twins; fi
compile_kernels SYCL KOKKOS_IMPL_SYCL_DEVICE_GLOBAL_SUPPORTED "$parts" "$targets/dpcpp/env/bin/icpx" -std=c++20 -fsycl \
  -fsycl-device-only -fsyntax-only -fp-model=precise -fiopenmp -Wno-unused-command-line-argument \
  -isystem "$targets/dpcpp/env/include" -idirafter /usr/lib/llvm-22/lib/clang/22/include
