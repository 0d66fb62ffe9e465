#!/usr/bin/env bash
# Cross-builds for aarch64, and runs the library's tests under qemu. Quick: only builds prediction.
set -euo pipefail
source .ci/targets/common.sh
install_missing g++-12-aarch64-linux-gnu qemu-user
source cmake/kokkos.sh
root=$targets/arm-root

unpack_libraries() {
  debian bookworm arm64 install --download-only --no-install-recommends --yes libhdf5-103-1 libgomp1 libstdc++6
  debian bookworm arm64 download libhdf5-dev libgtest-dev libgmock-dev
  unpack_packages
}
once arm-root unpack_libraries

cross=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc-12
  -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++-12)
once arm-kokkos install_kokkos "$targets/arm-kokkos" "${cross[@]}" -DKokkos_ENABLE_LIBDL=OFF >"$targets/arm-kokkos.log"

# HDF5_ROOT keeps CMake from asking the host's h5cc.
configure arm "${cross[@]}" -DCMAKE_PREFIX_PATH="$targets/arm-kokkos;$root/usr" -DHDF5_ROOT="$root" \
  -DHDF5_C_INCLUDE_DIR="$root/usr/include/hdf5/serial" \
  -DHDF5_hdf5_LIBRARY_RELEASE="$root/usr/lib/aarch64-linux-gnu/libhdf5_serial.so" \
  -DCMAKE_CROSSCOMPILING_EMULATOR="qemu-aarch64;-L;$root" -DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-shlib-undefined \
  -DKERMES_{EXAMPLES,FORTRAN,MPI,NETCDF}=OFF
if is_quick; then
  build arm kermes_prediction kermes_smooth_rows
else
  suites=(backend closures fused_caller losses model_files model_predictions prediction smooth surrogate training training_rules)
  build arm "${suites[@]/#/test_}"
  run_tests arm --tests-regex "^($(IFS='|' && echo "${suites[*]}"))\$"
fi
