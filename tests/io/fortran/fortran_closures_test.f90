! Scalings, binding, error bounds, the inverse, the validity check, the buffer, refit, metrics and tabulate.
program fortran_closures_test
  use, intrinsic :: iso_fortran_env, only: real64, int64
  use kermes
  implicit none
  integer, parameter :: n = 2000
  real(real64) :: x(n, 2), y(n), found(n), bounds(n), inverse(n), checked(n, 2), score, before
  real(real64) :: values(1), jacobian(2, 1), hessians(2, 2, 1)
  real(real64), allocatable :: kept_x(:, :), kept_y(:, :)
  integer(int64), allocatable :: ids(:)
  logical :: accepted(n)
  type(kermes_field), allocatable :: features(:), outputs(:)
  type(kermes_model) :: model, bound
  type(kermes_buffer) :: buffer
  type(kermes_surrogate) :: surrogate, copy
  type(kermes_surrogate_report) :: report
  type(kermes_tabulation) :: tabulation
  character(200) :: message
  integer :: i, stat

  x(:, 1) = [(1 + modulo(i*0.7548776662466927d0, 1d0), i=1, n)]
  x(:, 2) = [(2 + modulo(i*0.5698402909980532d0, 1d0), i=1, n)]
  y = x(:, 1)*x(:, 2)**2
  call kermes_train(model, x, y, "booster=smooth", outputs=[kermes_field("pressure", "Pa", transform=kermes_log)], &
                    features=[kermes_field("density", "kg/m^3", "of the gas"), kermes_field("energy", scale=2d0)])
  call kermes_describe(model, features, outputs)
  call require(features(1)%note == "of the gas" .and. features(2)%name == "energy" .and. features(2)%scale > 1.5, "features")
  call require(outputs(1)%unit == "Pa" .and. outputs(1)%transform == kermes_log, "outputs")
  call kermes_evaluate(model, x, y, score, "max_error")
  call require(score > 0 .and. score < 1d-8, "a metric")
  call kermes_fit_validity(model, x, false_alarms=0.02d0)

  do concurrent(i=1:n)
    call kermes_predict_row(model, x(i, :), found(i), bound=bounds(i))
    call kermes_invert_row(model, [x(i, 1), 2.5d0], 2, y(i), 1.9d0, 3.1d0, inverse(i))
    call kermes_check_row(model, x(i, :), accepted(i))
  end do
  call require(all(abs(found - y) <= bounds) .and. maxval(bounds) < 1d-6, "bounds")
  call require(maxval(abs(inverse - x(:, 2))) < 1d-8, "the inverse")
  call kermes_check(model, x, checked)
  call require(count(accepted) > 0.97*n .and. all(accepted .eqv. checked(:, 1) > 0), "the check")
  call kermes_check_row(model, [9d0, 2.5d0], accepted(1), score)
  call require(.not. accepted(1) .and. score > huge(score), "a far row")

  call kermes_bind(model, [kermes_field("energy"), kermes_field("density", "kg/m^3")], bound)
  call kermes_predict_row(bound, [2.5d0, 1.5d0], values, jacobian, hessians=hessians)
  call require(maxval(abs(jacobian(:, 1) - [7.5d0, 6.25d0])) < 1d-6, "a bound Jacobian")
  call require(maxval(abs(hessians(:, :, 1) - reshape([3, 5, 5, 0], [2, 2]))) < 1d-4, "bound second derivatives")
  call kermes_bind(model, [kermes_field("energy"), kermes_field("density", "g/cm^3")], bound, stat, message)
  call require(stat /= 0 .and. index(message, "g/cm^3") > 0, "another unit")
  call kermes_train(bound, x, y, "", features=[kermes_field("density")], stat=stat, errmsg=message)
  call require(stat /= 0 .and. index(message, "each feature") > 0, "too few fields")

  call kermes_create(buffer, 500, 2, 1)
  do concurrent(i=1:n)
    call kermes_offer(buffer, i, x(i, :), [y(i) + 1])
  end do
  call kermes_samples(buffer, kept_x, kept_y, ids)
  call require(size(ids) > 450 .and. maxval(abs(kept_x - x(ids, :))) <= 0, "sampled rows")
  call require(maxval(abs(kept_y(:, 1) - (y(ids) + 1))) <= 0, "sampled labels")
  call kermes_train(model, x, y, "num_round=20")
  call kermes_evaluate(model, kept_x, kept_y, before)
  call kermes_refit(model, kept_x, kept_y, 0d0)
  call kermes_evaluate(model, kept_x, kept_y, score)
  call require(score < before/2, "refit")
  call kermes_predict_row(model, x(1, :), found(1), stat, message, bound=bounds(1))
  call require(stat /= 0 .and. index(message, "booster=smooth") > 0, "no bound of boosted trees")
  call kermes_clear(buffer)
  call kermes_samples(buffer, kept_x, kept_y, ids)
  call require(size(ids) == 0, "an emptied buffer")

  call kermes_tabulate(model, step_at_three, [1d0], [4d0], [kermes_tolerance(relative=1d-8)], tabulation, max_calls=3000)
  call kermes_predict_row(model, [2d0], found(1))
  call require(abs(found(1)/sqrt(2d0) - 1) < 1d-8 .and. tabulation%calls <= 3000, "a tabulated value")
  call require(tabulation%unmet_share < 1d-3 .and. any(tabulation%unmet(1, 1, :) <= 3 .and. tabulation%unmet(1, 2, :) >= 3), &
               "where it falls short")

  call kermes_create(surrogate, 2, [kermes_tolerance()], stat=stat, errmsg=message)
  call require(stat /= 0 .and. index(message, "tolerance") > 0, "no tolerance")
  call kermes_create(surrogate, 2, [kermes_tolerance(1d-3)])
  call kermes_predict_row(surrogate, 7_int64, x(1, :), values, accepted(1))
  call kermes_get_report(surrogate, report)
  call require(.not. accepted(1) .and. report%fallbacks == 1 .and. report%bytes > 0 .and. report%is_full == 0, "a report")
  copy = surrogate
  call kermes_free(surrogate)
  call kermes_learn(copy, stat, message)
  call require(stat /= 0 .and. index(message, "through a copy") > 0, "a stale surrogate")
  call kermes_free(copy)
  call kermes_free(buffer)
  call kermes_free(model)
  call kermes_free(bound)

contains

  subroutine step_at_three(at, value)
    real(real64), intent(in) :: at(:)
    real(real64), intent(out) :: value(:)
    value = sqrt(at) + merge(1, 0, at > 3)
  end subroutine

  include "require.inc"
end program
