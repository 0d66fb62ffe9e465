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
moved/bin/kermes inspect "$source/tests/io/models/format-1/logistic.h5" | grep binary:logistic

cmake -S "$source/examples" -B examples -DCMAKE_PREFIX_PATH="$PWD/moved" -DCMAKE_BUILD_TYPE=Release "${@:3}"
cmake --build examples
ctest --test-dir examples --output-on-failure --no-tests=error

cpack --config "$build/CPackConfig.cmake" -B archive >/dev/null
tar -tf archive/Kermes-*.tar.gz | grep KermesConfig.cmake
cd .. && rm -rf moving
