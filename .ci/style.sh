#!/usr/bin/env bash
# The checks that need no build: clang-format, shellcheck, ruff, mypy and Doxygen.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/packages.sh
install_missing git clang-format shellcheck python3-venv doxygen

tools=build/python-tools
if [ ! -x $tools/bin/mypy ]; then
  /usr/bin/python3 -m venv $tools
  $tools/bin/pip install --quiet ruff==0.17.8 mypy==2.5.0
fi

each() { git ls-files -z -- "${@:2}" | xargs -0 --no-run-if-empty sh -c "$1"' "$@"' sh; }

each 'clang-format --dry-run --Werror' '*.cpp' '*.hpp' '*.c' '*.h'
each 'shellcheck --external-sources' '*.sh' .ci/run
each "$tools/bin/ruff check --quiet" '*.py'
each "$tools/bin/ruff format --check --quiet" '*.py'
each "$tools/bin/mypy" '*.py' ':!tests'
KERMES_REFERENCE=build/reference doxygen cmake/Doxyfile
