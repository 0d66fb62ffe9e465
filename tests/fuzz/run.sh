#!/usr/bin/env bash
# Fuzzes one parser under the address and undefined-behaviour sanitizers, with 2 GB of memory. It needs clang.
# usage: run.sh NAME [SECONDS [CMAKE_ARGUMENT...]], for a NAME.cpp in this folder. Findings go to build/fuzz/NAME/.
set -euo pipefail
cd "$(dirname "$0")/../.."
name=${1:?give the name of a fuzz target} seconds=${2:-300}

CC=clang CXX=clang++ cmake -S . -B build/fuzz -G Ninja --log-level=WARNING -DKERMES_FUZZ=ON -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_FLAGS='-O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' \
  -DCMAKE_PREFIX_PATH="$PWD/build/dependencies" "${@:3}"
cmake --build build/fuzz --target "fuzz_$name" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"

mkdir -p "build/fuzz/$name/corpus"
"build/fuzz/bin/fuzz_$name" "build/fuzz/$name/corpus" "tests/fuzz/seeds/$name" -artifact_prefix="build/fuzz/$name/" \
  -max_total_time="$seconds" -rss_limit_mb=2048 -timeout=20 -print_final_stats=1
