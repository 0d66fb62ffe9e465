! Descriptions of the caller's arrays, where they lie. Programs use the module kermes.
!
! A description outlives the call that makes it, so that call must get the array itself. For a member of an array of
! types, such as cells%density, gfortran 12 passes a copy, or else the wrong address; only a pointer to it arrives
! whole. So each form takes only what is sure to arrive, and the rest does not compile. flang 22 takes such a
! member for contiguous, so the strides are always read through a plain pointer.
module kermes_views
  use kermes_handles
  implicit none
  private
  public :: kermes_view, kermes_pointer_view, kermes_fields

  ! Of a target that the compiler knows to be contiguous.
  interface kermes_view
    module procedure vector_real32, vector_real64, vector_int32, vector_int64
    module procedure matrix_real32, matrix_real64, matrix_int32, matrix_int64
  end interface

  ! Of what a pointer points at, with any strides.
  interface kermes_pointer_view
    module procedure strided_vector_real32, strided_vector_real64, strided_vector_int32, strided_vector_int64
    module procedure strided_matrix_real32, strided_matrix_real64, strided_matrix_int32, strided_matrix_int64
  end interface

contains

  type(kermes_array) function vector_real32(x, features_first, on_device) result(array)
    real(c_float), pointer, contiguous, intent(in) :: x(:)
    logical, intent(in), optional :: features_first, on_device
    real(c_float), pointer :: strided(:)
    strided => x
    array = strided_vector_real32(strided, features_first, on_device)
  end function

  type(kermes_array) function vector_real64(x, features_first, on_device) result(array)
    real(c_double), pointer, contiguous, intent(in) :: x(:)
    logical, intent(in), optional :: features_first, on_device
    real(c_double), pointer :: strided(:)
    strided => x
    array = strided_vector_real64(strided, features_first, on_device)
  end function

  type(kermes_array) function vector_int32(x, features_first, on_device) result(array)
    integer(c_int32_t), pointer, contiguous, intent(in) :: x(:)
    logical, intent(in), optional :: features_first, on_device
    integer(c_int32_t), pointer :: strided(:)
    strided => x
    array = strided_vector_int32(strided, features_first, on_device)
  end function

  type(kermes_array) function vector_int64(x, features_first, on_device) result(array)
    integer(c_int64_t), pointer, contiguous, intent(in) :: x(:)
    logical, intent(in), optional :: features_first, on_device
    integer(c_int64_t), pointer :: strided(:)
    strided => x
    array = strided_vector_int64(strided, features_first, on_device)
  end function

  type(kermes_array) function matrix_real32(x, features_first, on_device) result(array)
    real(c_float), pointer, contiguous, intent(in) :: x(:, :)
    logical, intent(in), optional :: features_first, on_device
    real(c_float), pointer :: strided(:, :)
    strided => x
    array = strided_matrix_real32(strided, features_first, on_device)
  end function

  type(kermes_array) function matrix_real64(x, features_first, on_device) result(array)
    real(c_double), pointer, contiguous, intent(in) :: x(:, :)
    logical, intent(in), optional :: features_first, on_device
    real(c_double), pointer :: strided(:, :)
    strided => x
    array = strided_matrix_real64(strided, features_first, on_device)
  end function

  type(kermes_array) function matrix_int32(x, features_first, on_device) result(array)
    integer(c_int32_t), pointer, contiguous, intent(in) :: x(:, :)
    logical, intent(in), optional :: features_first, on_device
    integer(c_int32_t), pointer :: strided(:, :)
    strided => x
    array = strided_matrix_int32(strided, features_first, on_device)
  end function

  type(kermes_array) function matrix_int64(x, features_first, on_device) result(array)
    integer(c_int64_t), pointer, contiguous, intent(in) :: x(:, :)
    logical, intent(in), optional :: features_first, on_device
    integer(c_int64_t), pointer :: strided(:, :)
    strided => x
    array = strided_matrix_int64(strided, features_first, on_device)
  end function

  type(kermes_array) function strided_vector_real32(x, features_first, on_device) result(array)
    real(c_float), pointer :: x(:)
    integer, parameter :: element_type = type_float
    include "vector_view.inc"
  end function

  type(kermes_array) function strided_vector_real64(x, features_first, on_device) result(array)
    real(c_double), pointer :: x(:)
    integer, parameter :: element_type = type_double
    include "vector_view.inc"
  end function

  type(kermes_array) function strided_vector_int32(x, features_first, on_device) result(array)
    integer(c_int32_t), pointer :: x(:)
    integer, parameter :: element_type = type_int32
    include "vector_view.inc"
  end function

  type(kermes_array) function strided_vector_int64(x, features_first, on_device) result(array)
    integer(c_int64_t), pointer :: x(:)
    integer, parameter :: element_type = type_int64
    include "vector_view.inc"
  end function

  type(kermes_array) function strided_matrix_real32(x, features_first, on_device) result(array)
    real(c_float), pointer :: x(:, :)
    integer, parameter :: element_type = type_float
    include "matrix_view.inc"
  end function

  type(kermes_array) function strided_matrix_real64(x, features_first, on_device) result(array)
    real(c_double), pointer :: x(:, :)
    integer, parameter :: element_type = type_double
    include "matrix_view.inc"
  end function

  type(kermes_array) function strided_matrix_int32(x, features_first, on_device) result(array)
    integer(c_int32_t), pointer :: x(:, :)
    integer, parameter :: element_type = type_int32
    include "matrix_view.inc"
  end function

  type(kermes_array) function strided_matrix_int64(x, features_first, on_device) result(array)
    integer(c_int64_t), pointer :: x(:, :)
    integer, parameter :: element_type = type_int64
    include "matrix_view.inc"
  end function

  ! Arrays of rank 1, all of one kind, length and stride, as the columns of one.
  type(kermes_array) function kermes_fields(fields) result(array)
    type(kermes_array), intent(in) :: fields(:)
    integer :: count
    array = kermes_array()
    if (size(fields) == 0) return
    associate (first => fields(1))
      if (any(fields%columns /= 1 .or. fields%rows /= first%rows .or. fields%row_stride /= first%row_stride .or. &
              fields%type /= first%type .or. fields%memory /= first%memory)) then
        call fail("the fields differ in rank, length, stride, kind or memory")
      end if
      array = first
    end associate
    array%values = c_null_ptr
    array%columns = size(fields)
    count = min(size(fields), most_fields)
    array%fields(:count) = fields(:count)%values
  end function
end module
