#!/usr/bin/env bash
# clang-tidy on what build/ has compiled anew since it last passed. It follows tests/run.sh.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/packages.sh
install_missing clang-tidy libomp-22-dev jq

# Only configured: its joined translation units spare most parses of Kokkos and GoogleTest.
cmake --preset release -B build/tidy -DCMAKE_UNITY_BUILD=ON -DKERMES_PYTHON=ON \
  -DPython_EXECUTABLE="$PWD/build/python-env/bin/python" --log-level=WARNING >/dev/null

# Only one Clang's omp.h can be installed, and .ci/targets/clang.sh needs that of 22.
# build/ remakes an object whenever its source, a header or a flag changes.
tidy() {
  local source=$1 stamp=build/tidy/$2.passed objects=build/${2%/Unity/*}
  [[ $stamp -nt .clang-tidy && -z $(find "$objects" -name '*.o' -newer "$stamp" 2>&1) ]] && return
  # CMake names no standard where it is the compiler's default, and clang's default may be older.
  local standard=(--extra-arg-before=-std=c++17)
  [[ $source != *.c ]] || standard=()
  clang-tidy -p build/tidy --config-file=.clang-tidy --quiet "${standard[@]}" "$source" \
    --extra-arg=-idirafter/usr/lib/llvm-22/lib/clang/22/include 2>&1 &&
    mkdir -p "$(dirname "$stamp")" && touch "$stamp"
}
export -f tidy

jq -j 'unique_by(.file)[] | select(.file | test("[.](c|cpp|cxx)$") and (contains("/nanobind-static.dir/") | not))
       | .file, "\u0000", (.command | capture(" -o (?<object>[^ ]+)").object), "\u0000"' build/tidy/compile_commands.json |
  xargs -0 -n 2 -P "$(nproc)" bash -c 'tidy "$@"' bash | sed -E '/^[0-9]+ warnings? generated\.$/d'
