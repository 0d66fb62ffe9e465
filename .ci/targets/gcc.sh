#!/usr/bin/env bash
# The tests with GCC 16, on Kokkos 5 without Kokkos Kernels. Quick: the hashes.
set -euo pipefail
source .ci/targets/common.sh
source .ci/targets/kokkos5.sh
gcc=$targets/gcc-16

# It is made for its own system root, and does not know Debian's folders.
install_gcc() {
  from_conda_forge gxx_impl_linux-64=16.2.0
  printf '#!/bin/sh\nexec %q --sysroot=/ -B/usr/lib/x86_64-linux-gnu -idirafter /usr/include/x86_64-linux-gnu "$@"\n' \
    "$gcc/env/bin/x86_64-conda-linux-gnu-g++" >g++
  chmod +x g++
  mkdir lib && cp -P env/lib/lib{stdc++,gcc_s,gomp}.so* lib
}
once gcc-16 install_gcc

# That Kokkos needs a newer C library.
unpack_libc() { debian trixie amd64 download libc6 && unpack_packages; }
once libc unpack_libc
libc=$targets/libc/usr/lib/x86_64-linux-gnu

linking=-Wl,--allow-shlib-undefined,--disable-new-dtags,-rpath,$gcc/lib:$libc:$kokkos_lib
linking+=",--dynamic-linker=$libc/ld-linux-x86-64.so.2 -L$gcc/lib"
options=(-DKokkos_DIR="$kokkos_lib/cmake/Kokkos" -DKERMES_KOKKOS_KERNELS=OFF -DCMAKE_CXX_COMPILER="$gcc/g++"
  -DCMAKE_EXE_LINKER_FLAGS="$linking" -DCMAKE_CXX_SCAN_FOR_MODULES=OFF)
if is_quick; then
  configure gcc-quick "${options[@]}" -DCMAKE_CXX_FLAGS_RELEASE='-O1 -DNDEBUG'
  build gcc-quick test_training test_fused_caller
  run_tests gcc-quick --tests-regex '^(training|fused_caller)$'
else
  configure gcc "${options[@]}"
  build gcc all
  run_tests gcc --exclude-regex install_by_fetch_content
fi
