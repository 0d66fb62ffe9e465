#!/usr/bin/env bash
# Checks a finished CUDA build on a machine with a GPU: the tests, compute-sanitizer and the benchmark.
# usage: on_gpu.sh BUILD [ARGUMENTS OF compare.py]
set -euo pipefail
build=$(realpath "$1")
cd "$(dirname "$0")/.."

ctest --test-dir "$build" --output-on-failure --no-tests=error --label-exclude install
for tool in memcheck racecheck synccheck; do
  compute-sanitizer --tool $tool --error-exitcode 1 "$build/bin/test_training" --gtest_brief=1 \
    --gtest_filter=SameBits.MeetsTheExpectedHash/logistic
done
tests/benchmarks/compare.py --device cuda --programs "$build/bin" "${@:2}"
