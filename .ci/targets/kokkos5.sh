# shellcheck shell=bash
# Debian unstable's Kokkos 5, unpacked. Sourced after common.sh.
kokkos=${targets:?}/kokkos5
kokkos_lib=$kokkos/usr/lib/x86_64-linux-gnu kokkos_headers=$kokkos/usr/include/kokkos

unpack_kokkos5() {
  debian sid amd64 download libkokkos-dev
  debian sid amd64 download "$(dpkg -f libkokkos-dev_*.deb Depends | grep -o 'libkokkos[0-9.]*')"
  unpack_packages
  sed -i "s|\"/usr/include/kokkos|\"$kokkos_headers|; s|\"/usr/lib/x86_64-linux-gnu/libkokkos|\"$kokkos_lib/libkokkos|" \
    "$kokkos_lib"/cmake/Kokkos/*.cmake
  # Its CMake files name two header-only components as archives, which the package leaves out.
  for part in algorithms simd; do ar rc "$kokkos_lib/libkokkos$part.a"; done
}
once kokkos5 unpack_kokkos5

# The package has the headers of every backend but only OpenMP's library: enough to compile, not to link.
switch_backend_on() { # BACKEND MACROS
  cp -r "$kokkos_headers"/* .
  local name=${1^^}
  sed -i -E "s@/\* #undef (KOKKOS_ENABLE_$name|DESUL_ATOMICS_ENABLE_$name|$2) \*/@#define \1@" \
    KokkosCore_config.h desul/atomics/Config.hpp
  sed -i "/_OPENMP.hpp/{p;s/_OPENMP/_$name/}" KokkosCore_Config_{Declare,Fwd}Backend.hpp
  sed -i "/^#define KOKKOS_SETUP_HPP_/a #include <setup/Kokkos_Setup_$1.hpp>" KokkosCore_Config_SetupBackend.hpp
}

# compile_kernels BACKEND MACROS PARTS COMPILER... compiles the files that see Kokkos, in the CMake targets that match PARTS.
compile_kernels() {
  configure kernels -DKokkos_DIR="$kokkos_lib/cmake/Kokkos" -DKERMES_KOKKOS_KERNELS=OFF
  once "$1-headers" switch_backend_on "$1" "$2"
  python3 .ci/targets/compile_kernels.py "$targets/kernels/compile_commands.json" "$kokkos_headers" \
    "$targets/$1-headers" "${@:3}"
}

# Between them, these hold every device kernel that has a twin.
# shellcheck disable=SC2034
parts_with_twins='kermes_(backend|histograms)'
