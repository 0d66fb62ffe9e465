! Reads "temperature density" lines, and prints the pressure of co2.h5, its derivative by density, and its error bound.
program solver
  use, intrinsic :: iso_fortran_env, only: real64
  use kermes
  implicit none
  type(kermes_model) :: stored, co2
  real(real64) :: state(2), pressure(1), jacobian(2, 1), bound(1)
  integer :: status

  call kermes_load(stored, "co2.h5")
  ! The solver keeps its own order of inputs. Another name or unit than the model's is an error.
  call kermes_bind(stored, [kermes_field("temperature", "K"), kermes_field("density", "kg/m^3")], co2)
  do
    read (*, *, iostat=status) state
    if (is_iostat_end(status)) exit
    if (status /= 0) error stop "each line must hold a temperature and a density"
    call kermes_predict_row(co2, state, pressure, jacobian, bounds=bound)
    print "(3es25.16e3)", pressure, jacobian(2, 1), bound
  end do
  call kermes_free(co2)
  call kermes_free(stored)
end program
