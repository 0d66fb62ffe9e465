#!/usr/bin/env bash
# The tests with Clang 22 and flang 22. Quick: those of Fortran, on a library that is not optimised.
set -euo pipefail
source .ci/targets/common.sh
install_missing clang-22 flang-22 libomp-22-dev
source cmake/kokkos.sh
once clang-kokkos install_kokkos "$targets/clang-kokkos" -DCMAKE_CXX_COMPILER=clang++-22 >"$targets/clang-kokkos.log"

# Debian's MPI module is gfortran's.
options=(-DCMAKE_PREFIX_PATH="$targets/clang-kokkos" -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22
  -DCMAKE_Fortran_COMPILER=flang-22)
if is_quick; then
  configure clang-quick "${options[@]}" -DCMAKE_BUILD_TYPE=None
  build clang-quick test_fortran test_fortran_{members,views}
  run_tests clang-quick --tests-regex '^fortran(_members|_views)?$'
else
  configure clang "${options[@]}"
  build clang all
  run_tests clang --exclude-regex install_by_fetch_content
fi
