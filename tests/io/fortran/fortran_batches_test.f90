module snapshots
  use, intrinsic :: iso_fortran_env, only: real64
  use kermes
  implicit none
  integer, parameter :: n = 900
  real(real64), target :: x(n, 2), y(n), part_x(300, 2), part_y(300)

contains

  subroutine read_snapshot(batch, rows, stat)
    integer, intent(in) :: batch
    type(kermes_batch), intent(inout) :: rows
    integer, intent(inout) :: stat
    if (batch > 3) then
      stat = 5
      return
    end if
    part_x = x(300*batch - 299:300*batch, :)
    part_y = y(300*batch - 299:300*batch)
    rows%x = kermes_view(part_x)
    rows%y = kermes_view(part_y)
  end subroutine
end module

program fortran_batches_test
  use snapshots
  implicit none
  character(*), parameter :: settings = "num_round=5 monotone_constraints={density: 1}"
  real(real64) :: expected(n), found(n), pairs(n, 9)
  type(kermes_model) :: model
  character(200) :: message
  integer :: i, stat

  x(:, 1) = [(modulo(i*0.7548776662466927d0, 1d0), i=1, n)]
  x(:, 2) = [(modulo(i*0.5698402909980532d0, 1d0), i=1, n)]
  y = x(:, 1)*x(:, 2)
  call kermes_train(model, x, y, settings, features=[kermes_field("density"), kermes_field("energy")])
  call kermes_predict(model, x, expected)
  call kermes_train(model, 3, read_snapshot, settings, features=[kermes_field("density"), kermes_field("energy")])
  call kermes_predict(model, x, found)
  call require(maxval(abs(found - expected)) <= 0, "the model of all rows")
  call kermes_predict(model, x, pairs, kind=kermes_interactions)
  call require(maxval(abs(sum(pairs, 2) - expected)) < 1d-5, "interactions")
  call kermes_train(model, 4, read_snapshot, "", stat=stat, errmsg=message)
  call require(stat /= 0 .and. index(message, "status 5") > 0, "a reader's failure")
  call kermes_free(model)

contains

  include "require.inc"
end program
