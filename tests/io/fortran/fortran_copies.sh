#!/usr/bin/env bash
# No view compiles of anything that might arrive as a temporary copy.
# usage: fortran_copies.sh COMPILER MODULES TAKES_MEMBERS    With 1, fortran_members_test checks the members of allocatables.
set -euo pipefail
folder=$(mktemp -d) && trap 'rm -r "$folder"' EXIT && cd "$folder"

compiles() {
  cat >view.f90 <<TEXT
use kermes
type cell
  real :: energy, density, velocity(3)
end type
type(cell), target :: fixed(4)
type(cell), allocatable, target :: cells(:), grid(:, :)
complex, target :: waves(4)
real, target :: x(4, 4)
real, pointer :: p(:)
real :: plain(4)
type(kermes_array) :: a
a = $4
end
TEXT
  "$1" -I"$2" -c view.f90 2>errors
}

for sound in 'kermes_view(x)' 'kermes_view(x(:, 2))' 'kermes_view(cells(1)%velocity)' 'kermes_pointer_view(p)'; do
  compiles "$@" "$sound" || { cat errors && exit 1; }
done
members=(cells%density 'cells%velocity(2)' grid%density)
[ "$3" = 0 ] || members=()
for copy in "${members[@]}" fixed%density 'cells(2:3)%density' waves%im \
  plain '2*x' '(x)' 'dble(x)' 'transpose(x)' 'x([1, 3], :)' '[1.0, 2.0]'; do
  for view in kermes_view kermes_pointer_view; do
    if compiles "$@" "$view($copy)"; then
      echo "$view($copy) compiles" >&2
      exit 1
    fi
  done
done
