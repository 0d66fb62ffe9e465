#!/usr/bin/env bash
# Training, prediction, the file readers, the model formats and the command, on the portable kernels, with bounds checks
# and the address and undefined-behaviour sanitizers. It follows tests/run.sh. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/cache.sh

cmake --preset sanitizers --log-level=WARNING "$@"
cmake --build --preset sanitizers --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
ctest --preset sanitizers --parallel "$(nproc)"
