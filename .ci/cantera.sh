#!/usr/bin/env bash
# Installs Cantera from conda-forge into build/cantera, for the example ignition. Debian has no package of it.
set -euo pipefail
cd "$(dirname "$0")/.."
[ ! -e build/cantera/complete ] || exit 0
rm -rf build/cantera
micromamba create --quiet --yes --prefix "$PWD/build/cantera" --channel conda-forge libcantera-devel=3.2.0
# A process loads one of each. Debian's HDF5 needs Debian's, and those serve Cantera too.
rm build/cantera/lib/lib{curl,ssl,crypto,sz,z}.so*
touch build/cantera/complete
