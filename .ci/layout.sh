#!/usr/bin/env bash
# The rules of docs/developing.md on where code lies.
set -euo pipefail
cd "$(dirname "$0")/.."
status=0

forbid() { # RULE FINDINGS
  [ -n "$2" ] || return 0
  printf '%s\n' "$1:" "$2" >&2
  status=1
}

forbid "A source file belongs in a subject's folder" \
  "$(git ls-files algorithms runtime io | grep -E '^[a-z]+/[^/]+$' | grep -v CMakeLists.txt)"
forbid "Only algorithms/backend/ asks for the backend or Kokkos's version" \
  "$(git grep -nE '\bon_host\b|\bis_host\b|__CUDA|KOKKOS_ENABLE_|KOKKOS_VERSION|KERMES_DEVICE_PASS|cub::' \
    -- algorithms runtime io ':!algorithms/backend')"
forbid "An installed header shows neither Kokkos's internals nor a system header" \
  "$(git grep -nE 'Impl::|#include <[a-z_/]+\.h>' -- '*/include/*' | grep -vE '<(kermes/.*|stdint|mpi|hdf5)\.h>')"
# They share one namespace, and the linker would silently take one type's template instances for the other's.
forbid "Two headers define types of one name" \
  "$(git grep -hE '^(struct|class) [^<]*\{' -- 'algorithms/*.hpp' 'runtime/*.hpp' ':!algorithms/backend' |
    sed -E 's/^[a-z]+ (alignas\([0-9]+\) )?(\w+).*/\2/' | sort | uniq -d)"
exit $status
