#!/usr/bin/env bash
# The file readers, the model formats and the command, with every kernel that its tests reach, under the address and
# undefined-behaviour sanitizers. It follows tests/run.sh. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

# Without optimisation it builds fastest, and the tests are small. Open MPI's own leaks would drown ours.
cmake -S . -B build/sanitizers -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None -DKERMES_MPI=OFF \
  -DCMAKE_CXX_FLAGS='-O0 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined -fno-sanitize-recover=all' \
  -DCMAKE_PREFIX_PATH="$PWD/build/dependencies" "$@"
cmake --build build/sanitizers --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
  --target kermes_command test_tables test_model_files
export LSAN_OPTIONS=suppressions=$PWD/.ci/leaks.supp:print_suppressions=0
ctest --test-dir build/sanitizers --output-on-failure --no-tests=error --parallel "$(nproc)" \
  --tests-regex '^(tables|model_files|command_everyday|command_failures)$'
