#!/usr/bin/env bash
# clang-tidy on the given files, or on all that build/ compiles.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/packages.sh
install_missing clang-tidy libomp-dev
run-clang-tidy -p build -quiet -j "$(nproc)" "${@:-\.(c|cpp)$}" 2>&1 | sed -E '/^clang-tidy|warnings? generated\.$/d'
