#!/usr/bin/env bash
# Builds for other compilers, processors and backends, under build/targets. A second run compiles only what changed.
# usage: targets.sh [--quick] [gcc | clang | arm | cuda | hip | sycl]...    With no target it takes all.
set -euo pipefail
cd "$(dirname "$0")/.."
depth=full
if [ "${1:-}" = --quick ]; then depth=quick && shift; fi
[ $# -gt 0 ] || set -- gcc clang arm cuda hip sycl

for target in "$@"; do
  start=$SECONDS
  ".ci/targets/$target.sh" $depth
  echo "== $target ($depth) passed in $((SECONDS - start)) s"
done
