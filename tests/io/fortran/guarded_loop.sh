#!/usr/bin/env bash
# Fortran on two ranks, restarted on three while offers wait, ends with the bytes of C++ in one process.
# usage: guarded_loop.sh CXX_PROGRAM FORTRAN_PROGRAM MPIEXEC RANKS_FLAG
set -euo pipefail
folder=$(mktemp -d) && trap 'rm -r "$folder"' EXIT && cd "$folder"
"$1" cxx.h5
"$3" "$4" 2 "$2" 0 7 fortran.h5
"$3" "$4" 3 "$2" 7 14 fortran.h5
cmp cxx.h5 fortran.h5
