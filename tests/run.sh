#!/usr/bin/env bash
# Sets up, builds and runs all tests. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
cmake/setup.sh "$@"
cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
ctest --test-dir build --output-on-failure --no-tests=error --parallel "$(nproc)"
