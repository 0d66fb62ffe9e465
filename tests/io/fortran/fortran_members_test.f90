! For a compiler that takes a member of an array of types for contiguous: its view must have the true strides.
program fortran_members_test
  use, intrinsic :: iso_c_binding, only: c_associated, c_loc
  use kermes
  implicit none
  type :: cell
    real :: energy, density, velocity(3)
  end type
  type(cell), allocatable, target :: cells(:), grid(:, :)
  type(kermes_array) :: view

  allocate (cells(4), grid(4, 3))
  view = kermes_view(cells%density)
  if (view%row_stride /= 5 .or. .not. c_associated(view%values, c_loc(cells(1)%density))) error stop "a member"
  view = kermes_view(cells%velocity(2))
  if (view%row_stride /= 5 .or. .not. c_associated(view%values, c_loc(cells(1)%velocity(2)))) error stop "an element"
  view = kermes_view(grid%density)
  if (view%row_stride /= 5 .or. view%column_stride /= 20) error stop "a member of rank 2"
end program
