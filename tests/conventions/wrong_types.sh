#!/usr/bin/env bash
# Each marked line of wrong_types.cpp must meet one of Kermes's own static_asserts.
# usage: wrong_types.sh CMAKE BUILD
set -euo pipefail
errors=$("$1" --build "$2" --target wrong_types 2>&1) && exit 1
for verb in reads writes; do
  marked=$(grep -c "// $verb\$" "$(dirname "$0")/wrong_types.cpp")
  found=$(grep -c "error.*Kermes $verb .* as float" <<<"$errors") || true
  if [ "$found" -ne "$marked" ]; then
    printf '%s\n' "$errors" "$found of $marked lines were refused with 'Kermes $verb'" >&2
    exit 1
  fi
done
