! Members of arrays of types are read and written where they lie, and a stale copy of a model is an error.
program fortran_views_test
  use, intrinsic :: iso_fortran_env, only: real64, int64
  use kermes
  implicit none
  integer, parameter :: n = 300
  type :: cell
    integer(int64) :: id
    real(real64) :: density, velocity(2), pressure, guess
    complex(real64) :: wave
  end type
  type(cell), allocatable, target :: cells(:), grid(:, :)
  real(real64), pointer :: density(:), speed(:), phase(:), pressure(:), guess(:), plane(:, :)
  integer(int64), pointer :: ids(:)
  real(real64) :: x(n, 3), y(n), expected(n), found(n), value
  type(kermes_array) :: state, whole
  type(kermes_model) :: model, other, copy
  character(200) :: message
  integer :: i, stat

  x = reshape([(mod(i*i, 23), i=1, 3*n)], shape(x))
  y = x(:, 1) - x(:, 2)*x(:, 3)
  call kermes_train(model, x, y, "subsample=0.7")
  call kermes_predict(model, x, expected)

  allocate (cells(0:n - 1), grid(n, 3))
  cells = [(cell(i - 1, x(i, 1), [-1.0_real64, x(i, 2)], y(i), 0, cmplx(-1, x(i, 3), real64)), i=1, n)]
  density => cells%density
  speed => cells%velocity(2)
  phase => cells%wave%im
  pressure => cells%pressure
  guess => cells%guess
  ids => cells%id
  state = kermes_fields([kermes_pointer_view(density), kermes_pointer_view(speed), kermes_pointer_view(phase)])
  call kermes_train(other, state, kermes_pointer_view(pressure), "subsample=0.7", row_ids=kermes_pointer_view(ids))
  call kermes_predict(other, state, kermes_pointer_view(guess))
  call require(same(cells%guess, expected), "members as fields, labels, ids and results")

  plane => grid%density
  whole = kermes_pointer_view(plane)
  grid%density = x
  cells%guess = 0
  guess => cells(n - 1:0:-1)%guess
  call kermes_predict(model, whole, kermes_pointer_view(guess))
  call require(same(cells(n - 1:0:-1)%guess, expected), "a member of rank 2, filled after it was described")

  call kermes_train(other, grid%density, cells%pressure, "subsample=0.7")
  call kermes_predict(other, grid%density, cells%guess)
  call kermes_predict_row(other, grid(9, :)%density, value)
  call require(same(cells%guess, expected) .and. same([value], expected(9:9)), "members as plain arrays")

  copy = model
  call kermes_predict(copy, x, found)
  call require(same(found, expected), "a copy of a model")
  call kermes_train(model, x, y, "", resume=.true.)
  call kermes_predict(copy, x, found, stat=stat, errmsg=message)
  call require(stat /= 0 .and. index(message, "copy") > 0 .and. kermes_rounds(copy) == 0, "a stale copy")
  call kermes_predict_row(copy, x(1, :), value, stat=stat)
  call require(stat /= 0, "one row of a stale copy")
  call kermes_train(copy, x, y, "", resume=.true., stat=stat)
  call require(stat /= 0, "going on from a stale copy")
  call kermes_free(copy)
  call require(kermes_rounds(model) == 20, "freeing a stale copy")
  copy = model
  call kermes_free(model)
  call kermes_free(copy)
  call kermes_free(other)
  deallocate (cells, grid)

contains

  logical function same(a, b)
    real(real64), intent(in) :: a(:), b(:)
    same = maxval(abs(a - b)) <= 0
  end function

  include "require.inc"
end program
