#!/usr/bin/env bash
# Makes build/python-env, a virtual environment with the requirements beside this script.
set -euo pipefail
cd "$(dirname "$0")/../../.."
source cmake/packages.sh
wanted=tests/io/python/requirements.txt environment=build/python-env python=python3

if cmp -s $wanted $environment/requirements.txt; then exit 0; fi
if command -v apt-get >/dev/null; then
  install_missing python3-venv python3-dev
  python=/usr/bin/python3
fi
echo "Installing the Python tests' packages into $environment"
$python -m venv $environment
$environment/bin/pip install --quiet --no-compile --requirement $wanted
cp $wanted $environment
