#!/usr/bin/env bash
# The checks that need no build: clang-format, shellcheck, ruff, mypy and Doxygen.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/packages.sh
install_missing git clang-format shellcheck doxygen

# mypy needs the types of the package's dependencies.
tools=build/python-env
tests/io/python/environment.sh

each() { git ls-files -z -- "${@:2}" | xargs -0 --no-run-if-empty sh -c "$1"' "$@"' sh; }

each 'clang-format --dry-run --Werror' '*.cpp' '*.hpp' '*.c' '*.h'
each 'shellcheck --external-sources' '*.sh' .ci/run
each "$tools/bin/ruff check --quiet" '*.py' '*.pyi'
each "$tools/bin/ruff format --check --quiet" '*.py' '*.pyi'
each "$tools/bin/mypy --cache-dir build/mypy" '*.py' '*.pyi' ':!tests'
KERMES_REFERENCE=build/reference doxygen cmake/Doxyfile
