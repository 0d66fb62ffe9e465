#!/usr/bin/env bash
# clang-tidy on the given files, or on all that build/ compiles.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/packages.sh
install_missing clang-tidy libomp-dev

tidy() {
  # CMake names no standard where it is the compiler's default, and clang's default may be older.
  local standard=(--extra-arg-before=-std=c++17)
  [[ $1 != *.c ]] || standard=()
  clang-tidy -p build --quiet "${standard[@]}" "$1" 2>&1
}
export -f tidy

files=("$@")
[ $# -gt 0 ] || mapfile -t files < <(sed -nE 's/^ *"file": "(.*\.(c|cpp))",?$/\1/p' build/compile_commands.json | sort -u)
printf '%s\0' "${files[@]}" | xargs -0 -n 1 -P "$(nproc)" bash -c 'tidy "$@"' bash |
  sed -E '/^[0-9]+ warnings? generated\.$/d'
