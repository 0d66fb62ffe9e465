! What all calls share: failures, communicators, and handles of the library's objects. Programs use the module kermes.
module kermes_handles
  use kermes_c
  implicit none

  type :: handle
    type(c_ptr) :: address = c_null_ptr
    ! The two differ once the object has been freed or replaced through a copy of this variable.
    integer(c_int64_t), pointer, private :: ticket => null()
    integer(c_int64_t), private :: ticket_when_made = 0
  end type

contains

  function text_at(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(address, letters, [c_strlen(address)])
    allocate (character(size(letters)) :: text)
    if (size(letters) > 0) text(:) = transfer(letters, text)
  end function

  ! As with allocate, a failure stops the program unless the caller asks for stat.
  pure subroutine fail(message, stat, errmsg)
    character(*), intent(in) :: message
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. present(stat)) error stop "kermes: "//message
    stat = 1
    if (present(errmsg)) errmsg = message
  end subroutine

  subroutine report(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = 0
    if (status /= 0) call fail(text_at(c_last_error()), stat, errmsg)
  end subroutine

  integer(c_int) function open_ranks(comm, ranks) result(status)
    integer, intent(in), optional :: comm
    type(c_ptr), intent(out) :: ranks
    ranks = c_null_ptr
    status = 0
    if (present(comm)) status = c_ranks_from_fortran(int(comm, c_int), ranks)
  end function

  pure logical function is_stale(it)
    type(handle), intent(in) :: it
    is_stale = .false.
    if (associated(it%ticket)) is_stale = it%ticket /= it%ticket_when_made
  end function

  ! Null once the object is gone.
  pure type(c_ptr) function address_of(it)
    type(handle), intent(in) :: it
    address_of = merge(c_null_ptr, it%address, is_stale(it))
  end function

  pure logical function is_live(it)
    type(handle), intent(in) :: it
    is_live = c_associated(address_of(it))
  end function

  ! Why a handle is not live.
  pure subroutine fail_as_gone(it, what, stat, errmsg)
    type(handle), intent(in) :: it
    character(*), intent(in) :: what
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (is_stale(it)) then
      call fail("this "//what//" was freed or replaced through a copy of its variable", stat, errmsg)
    else
      call fail("this "//what//" has not been made, or was freed", stat, errmsg)
    end if
  end subroutine

  logical function fails_as_gone(it, what, stat, errmsg)
    type(handle), intent(in) :: it
    character(*), intent(in) :: what
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    fails_as_gone = .not. is_live(it)
    if (fails_as_gone) call fail_as_gone(it, what, stat, errmsg)
  end function

  ! Ends the object for all copies, and returns it to be freed; null if it was gone.
  type(c_ptr) function released(it) result(address)
    type(handle), intent(inout) :: it
    address = address_of(it)
    if (associated(it%ticket) .and. c_associated(address)) call c_return_ticket(it%ticket)
    it = handle()
  end function

  ! Returns the earlier object, to be freed. A failed call leaves `made` null, and the handle as it was.
  type(c_ptr) function exchanged(it, made) result(earlier)
    type(handle), intent(inout) :: it
    type(c_ptr), intent(in) :: made
    type(c_ptr) :: ticket
    earlier = c_null_ptr
    if (.not. c_associated(made)) return
    earlier = released(it)
    it%address = made
    ticket = c_take_ticket()
    if (.not. c_associated(ticket)) return
    call c_f_pointer(ticket, it%ticket)
    it%ticket_when_made = it%ticket
  end function

  pure logical function is_set(flag)
    logical, intent(in), optional :: flag
    is_set = .false.
    if (present(flag)) is_set = flag
  end function

  ! The number of elements from one address to another.
  pure integer(c_int64_t) function distance(first, second, element_bits)
    type(c_ptr), intent(in) :: first, second
    integer, intent(in) :: element_bits
    integer(c_int64_t) :: bytes
    bytes = transfer(second, 0_c_intptr_t) - transfer(first, 0_c_intptr_t)
    distance = bytes/(element_bits/8)
    if (distance*(element_bits/8) /= bytes) call fail("the elements of an array are not aligned; copy it first")
  end function

  ! Of a row that is not empty.
  pure integer(c_int64_t) function stride_of(row)
    real(c_double), intent(in), target :: row(:)
    stride_of = distance(c_loc(row(1)), c_loc(row(min(2, size(row)))), storage_size(row))
  end function
end module
