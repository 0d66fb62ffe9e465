# shellcheck shell=bash
# Debian's binary Kokkos has no OpenMP, so it and Kokkos Kernels come from the source package of Trilinos.

# install_kokkos PREFIX [CMAKE ARGUMENT...]
install_kokkos() (
  local sources=$1/sources
  local options=(-G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=17 -DCMAKE_POSITION_INDEPENDENT_CODE=ON
    -DCMAKE_INSTALL_PREFIX="$1" -DCMAKE_PREFIX_PATH="$1" "${@:2}")
  rm -rf "$sources" && mkdir -p "$sources" && cd "$sources" || return
  download_source trilinos
  tar -xf trilinos_*.orig.tar.* --strip-components=2 --wildcards --no-wildcards-match-slash \
    '*/packages/kokkos' '*/packages/kokkos-kernels'
  cmake -S kokkos -B kokkos-build "${options[@]}" -DKokkos_ENABLE_OPENMP=ON
  cmake --build kokkos-build --target install
  cmake -S kokkos-kernels -B kernels-build "${options[@]}" -DKokkosKernels_ADD_DEFAULT_ETI=OFF
  cmake --build kernels-build --target install
  rm -rf "$sources"
)
