! Names, units and scalings of features and outputs. Programs use the module kermes.
module kermes_descriptions
  use kermes_handles
  implicit none

  ! The trees see transform((raw - offset) / scale).
  type :: kermes_field
    character(:), allocatable :: name, unit, note
    integer :: transform = kermes_no_transform
    real(c_double) :: offset = 0, scale = 1
  end type

  ! Fields as C reads them. It must be a target, and last until C has.
  type :: field_list
    type(c_field), allocatable :: items(:)
    character(kind=c_char), allocatable :: letters(:)
  end type

contains

  ! Null if the fields are absent.
  type(c_ptr) function listed(fields, list) result(address)
    type(kermes_field), intent(in), optional :: fields(:)
    type(field_list), intent(out), target :: list
    integer :: i, used
    address = c_null_ptr
    if (.not. present(fields)) return
    allocate (list%items(max(size(fields), 1)))
    allocate (list%letters(sum([(room(fields(i)%name) + room(fields(i)%unit) + room(fields(i)%note), i=1, size(fields))])))
    used = 0
    do i = 1, size(fields)
      list%items(i) = c_field(transform=fields(i)%transform, offset=fields(i)%offset, scale=fields(i)%scale)
      call keep(fields(i)%name, list%items(i)%name)
      call keep(fields(i)%unit, list%items(i)%unit)
      call keep(fields(i)%note, list%items(i)%note)
    end do
    address = c_loc(list%items)

  contains

    pure integer function room(text)
      character(:), allocatable, intent(in) :: text
      room = 0
      if (allocated(text)) room = len_trim(text) + 1
    end function

    subroutine keep(text, place)
      character(:), allocatable, intent(in) :: text
      type(c_ptr), intent(inout) :: place
      if (.not. allocated(text)) return
      list%letters(used + 1:used + room(text)) = transfer(trim(text)//c_null_char, list%letters)
      place = c_loc(list%letters(used + 1))
      used = used + room(text)
    end subroutine
  end function

  logical function fails_as_miscounted(fields, count, what, stat, errmsg) result(fails)
    type(kermes_field), intent(in), optional :: fields(:)
    integer(c_int64_t), intent(in) :: count
    character(*), intent(in) :: what
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    fails = .false.
    if (present(fields)) fails = size(fields) /= count
    if (fails) call fail(what//"s needs one entry for each "//what, stat, errmsg)
  end function

  subroutine take_field(from, field)
    type(c_field), intent(in) :: from
    type(kermes_field), intent(out) :: field
    field%name = text_at(from%name)
    field%unit = text_at(from%unit)
    field%note = text_at(from%note)
    field%transform = from%transform
    field%offset = from%offset
    field%scale = from%scale
  end subroutine
end module
