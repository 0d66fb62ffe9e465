! Trains on a simulation's array where it lies, then predicts the whole array and single cells.
program closure
  use, intrinsic :: iso_fortran_env, only: real64
  use kermes
  implicit none
  integer, parameter :: cells = 20000
  real(real64), allocatable :: state(:, :), pressure(:), predicted(:), single(:)
  real(real64) :: error
  type(kermes_model) :: model
  integer :: i

  allocate (state(cells, 2), predicted(cells), single(cells))
  call random_number(state)
  state(:, 1) = 0.5 + 2*state(:, 1)  ! density
  state(:, 2) = 1 + 4*state(:, 2)    ! energy
  pressure = 0.4*state(:, 1)*state(:, 2)

  ! For state(2, cells), add features_first=.true.
  call kermes_train(model, state, pressure, "num_round=100 eta=0.2")
  call kermes_save(model, "closure_fortran.h5")

  ! An XGBoost or LightGBM file loads in the same way.
  call kermes_load(model, "closure_fortran.h5")
  call kermes_predict(model, state, predicted)

  !$omp parallel do
  do i = 1, cells
    call kermes_predict_row(model, state(i, :), single(i))
  end do

  error = sqrt(sum((predicted - pressure)**2)/cells)
  print "(a, es8.2, a, es8.2)", "RMS error ", error, "; the two calls differ by ", maxval(abs(single - predicted))
  call kermes_free(model)
  call kermes_finalize()
  if (error > 0.03 .or. maxval(abs(single - predicted)) > 0) error stop 1
end program
