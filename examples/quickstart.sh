#!/usr/bin/env bash
# Sets up, builds the libraries, the command and the examples into build/, and runs them there. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
cmake/setup.sh "$@"
cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
  --target kermes_installed quickstart saha

export OMP_PROC_BIND=${OMP_PROC_BIND:-false}
cd build
bin/quickstart
echo "The model is build/closure.h5. Try: build/bin/kermes inspect build/closure.h5"
bin/saha
