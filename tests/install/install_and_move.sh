#!/usr/bin/env bash
# Installs a build, moves the prefix, and builds and runs the examples against it.
# usage: install_and_move.sh SOURCE BUILD [CMake argument...]
set -euo pipefail
source=$1 build=$2
rm -rf moving && mkdir moving && cd moving

cmake --install "$build" --prefix first >/dev/null
mv first moved
if grep -rF -e "$PWD/first" -e "$source/runtime" --include='*.cmake' moved; then
  echo "The package names a place that it must not depend on" >&2
  exit 1
fi
# The quickstart builds no more than this target, and must leave all that is installed.
grep -q kermes_installed "$source/examples/quickstart.sh"
if [ -e "$build/build.ninja" ]; then
  steps=$(ninja -C "$build" -t commands kermes_installed)
  for file in moved/bin/* moved/lib*/lib*; do grep -qE "(bin|lib)/${file##*/}( |\$)" <<<"$steps"; done
fi
moved/bin/kermes inspect "$source/tests/io/models/format-1/logistic.h5" | grep binary:logistic

cmake -S "$source/examples" -B examples -DCMAKE_PREFIX_PATH="$PWD/moved" -DCMAKE_BUILD_TYPE=Release "${@:3}"
cmake --build examples
ctest --test-dir examples --output-on-failure --no-tests=error

# As a code that builds with make does. Only CMake can put a CUDA build's C++ through nvcc.
PKG_CONFIG_PATH=$(dirname "$(find "$PWD/moved" -name kermes.pc)")
export PKG_CONFIG_PATH
by_pkgconfig() { # PACKAGE LANGUAGE EXAMPLE
  local compiler flags compile link
  compiler=$(sed -n "s/^CMAKE_$2_COMPILER:[A-Z]*=//p" examples/CMakeCache.txt)
  flags=$(sed -n -E "s/^CMAKE_($2|EXE_LINKER)_FLAGS:[A-Z]*=//p" examples/CMakeCache.txt)
  compile=$(pkg-config --cflags "$1") link=$(pkg-config --libs "$1")
  # shellcheck disable=SC2086
  "$compiler" $flags $compile "$source/examples/$3" $link -o by_pkgconfig
  LD_LIBRARY_PATH=$(pkg-config --variable=libdir "$1") ./by_pkgconfig
}
by_pkgconfig kermes-c C closure.c
if pkg-config --exists kermes-fortran; then by_pkgconfig kermes-fortran Fortran closure.f90; fi
if [[ $(pkg-config --cflags kermes) != *-arch=* ]]; then by_pkgconfig kermes CXX quickstart.cpp; fi

cpack --config "$build/CPackConfig.cmake" -B archive >/dev/null
tar -tf archive/Kermes-*.tar.gz | grep KermesConfig.cmake
cd .. && rm -rf moving
