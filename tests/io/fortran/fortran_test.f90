program fortran_test
  use, intrinsic :: iso_fortran_env, only: real32, real64, int64
  use kermes
  implicit none
  integer, parameter :: n = 400
  real(real64), target :: x(n, 3), y(n, 2), expected(n, 2), found(n, 2), padded(5, 2*n), by_row(2, n)
  real(real64) :: values(2), jacobian(3, 2)
  real(real64), allocatable :: shifted(:, :)
  real(real32) :: single(n, 2), single_values(2)
  integer(int64), target :: ids(n)
  type(kermes_model) :: model, other
  character(200) :: message
  integer :: i, stat

  x = reshape([(mod(i*i, 23), i=1, 3*n)], shape(x))
  y(:, 1) = x(:, 1) - x(:, 2)
  y(:, 2) = x(:, 3)**2
  call kermes_train(model, x, y, "num_round=40")
  call require(kermes_features(model) == 3 .and. kermes_columns(model) == 2 .and. kermes_rounds(model) == 40, "sizes")
  call require(kermes_columns(model, kermes_leaf) == 80, "a leaf column for each tree")
  call kermes_predict(model, x, expected)
  call require(maxval(abs(expected - y)) < 1, "the fit")

  padded(2:4, 1::2) = transpose(x)
  call kermes_train(other, padded(2:4, 1::2), transpose(y), "num_round=30", features_first=.true.)
  call kermes_train(other, x, y, "num_round=10", resume=.true.)
  call kermes_predict(other, padded(2:4, 1::2), by_row, features_first=.true.)
  call require(same(transpose(by_row), expected), "a strided section, features first, in two parts")

  call kermes_predict(model, x(n:1:-1, :), found)
  call require(same(found(n:1:-1, :), expected), "a reversed section")

  call kermes_train(other, real(x, real32), real(y, real32), "num_round=40")
  call kermes_predict(other, real(x, real32), single)
  call kermes_predict_row(other, real(x(9, :), real32), single_values)
  call require(same(real(single, real64), expected) .and. maxval(abs(single_values - single(9, :))) <= 0, "real32")

  allocate (shifted(-2:n - 3, 0:1))
  shifted(:, :) = y
  call kermes_train(other, x, shifted, "num_round=40")
  call kermes_predict(other, x, shifted)
  call require(same(shifted, expected), "other lower bounds")

  ids = [(i, i=1, n)]
  associate (fields => kermes_fields([kermes_view(x(:, 1)), kermes_view(x(:, 2)), kermes_view(x(:, 3))]))
    call kermes_train(other, fields, kermes_view(y), "num_round=40", row_ids=kermes_view(ids))
    call kermes_save(other, "fortran_test.h5   ")
    call kermes_load(other, "fortran_test.h5")
    call kermes_predict(other, fields, kermes_view(found))
  end associate
  call require(same(found, expected), "one array a field")

  call kermes_predict_row(model, x(9, :), values, jacobian)
  call require(maxval(abs(values - expected(9, :))) <= 0 .and. maxval(abs(jacobian)) <= 0, "one row")

  call kermes_load(model, "absent.h5", stat=stat, errmsg=message)
  call require(stat /= 0 .and. index(message, "absent.h5") > 0 .and. kermes_rounds(model) == 40, "a failed load")
  call kermes_predict_row(model, x(9, :2), values, stat=stat)
  call require(stat /= 0, "a short row")
  call kermes_train(model, x, y, "", categorical=[.true.], stat=stat)
  call require(stat /= 0, "too few flags")
  call kermes_free(model)
  call kermes_free(other)

contains

  logical function same(a, b)
    real(real64), intent(in) :: a(:, :), b(:, :)
    same = maxval(abs(a - b)) <= 0
  end function

  include "require.inc"
end program
