#!/usr/bin/env bash
# Sets up, builds and runs all tests. Arguments go to CMake; -DKERMES_PYTHON=OFF does without pip.
set -euo pipefail
cd "$(dirname "$0")/.."
python=()
if [[ " $* " != *" -DKERMES_PYTHON=OFF "* ]]; then
  tests/io/python/environment.sh
  python=(-DKERMES_PYTHON=ON -DPython_EXECUTABLE="$PWD/build/python-env/bin/python")
fi
cmake/setup.sh "${python[@]}" "$@"
cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
ctest --test-dir build --output-on-failure --no-tests=error --parallel "$(nproc)"
