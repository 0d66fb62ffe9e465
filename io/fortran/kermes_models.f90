! The calls that do not depend on the kind of the caller's reals. Programs use the module kermes.
module kermes_models
  use kermes_c
  implicit none

  type :: kermes_model
    type(c_ptr) :: handle = c_null_ptr
  end type

  interface kermes_load
    module procedure load_file, load_group
  end interface
  interface kermes_save
    module procedure save_file, save_group
  end interface
  interface kermes_train
    module procedure train_arrays
  end interface
  interface kermes_predict
    module procedure predict_arrays
  end interface

contains

  function last_error() result(message)
    character(:), allocatable :: message
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(c_last_error(), letters, [c_strlen(c_last_error())])
    allocate (character(size(letters)) :: message)
    message(:) = transfer(letters, message)
  end function

  ! As with allocate, a failure stops the program unless the caller asks for stat.
  subroutine fail(message, stat, errmsg)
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
    if (status /= 0) call fail(last_error(), stat, errmsg)
  end subroutine

  integer(c_int) function open_ranks(comm, ranks) result(status)
    integer, intent(in), optional :: comm
    type(c_ptr), intent(out) :: ranks
    ranks = c_null_ptr
    status = 0
    if (present(comm)) status = c_ranks_from_fortran(int(comm, c_int), ranks)
  end function

  ! A failed call leaves `made` null, and the model as it was.
  subroutine replace(model, made)
    type(kermes_model), intent(inout) :: model
    type(c_ptr), intent(in) :: made
    if (.not. c_associated(made)) return
    call c_free(model%handle)
    model%handle = made
  end subroutine

  subroutine train_arrays(model, x, y, parameters, weights, row_ids, groups, base_margins, categorical, &
                          valid_x, valid_y, resume, comm, stat, errmsg)
    type(kermes_model), intent(inout) :: model
    type(kermes_array), intent(in) :: x, y
    character(*), intent(in) :: parameters
    type(kermes_array), intent(in), optional :: weights, row_ids, groups, base_margins, valid_x, valid_y
    logical, intent(in), optional :: categorical(:), resume
    integer, intent(in), optional :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_data), target :: data, validation
    integer(c_int), allocatable, target :: flags(:)
    type(c_ptr) :: validation_address, from, made
    integer(c_int) :: status

    data%x = x
    data%y = y
    if (present(weights)) data%weights = weights
    if (present(row_ids)) data%row_ids = row_ids
    if (present(groups)) data%groups = groups
    if (present(base_margins)) data%base_margins = base_margins
    if (present(categorical)) then
      if (size(categorical) /= x%columns) then
        call fail("categorical needs one entry for each feature", stat, errmsg)
        return
      end if
      flags = merge(1_c_int, 0_c_int, categorical)
      data%categorical = c_loc(flags)
    end if
    if (present(valid_x)) validation%x = valid_x
    if (present(valid_y)) validation%y = valid_y
    validation_address = merge(c_loc(validation), c_null_ptr, present(valid_x) .or. present(valid_y))
    from = merge(model%handle, c_null_ptr, is_set(resume))

    made = c_null_ptr
    status = open_ranks(comm, data%ranks)
    if (status == 0) status = c_train(data, validation_address, parameters//c_null_char, from, made)
    call c_ranks_free(data%ranks)
    call replace(model, made)
    call report(status, stat, errmsg)
  end subroutine

  subroutine predict_arrays(model, x, out, kind, stat, errmsg)
    type(kermes_model), intent(in) :: model
    type(kermes_array) :: x, out
    integer, intent(in), optional :: kind
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_predict(model%handle, x, kind_or_value(kind), out), stat, errmsg)
  end subroutine

  subroutine load_file(model, path, comm, stat, errmsg)
    type(kermes_model), intent(inout) :: model
    character(*), intent(in) :: path
    integer, intent(in), optional :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: ranks, made
    integer(c_int) :: status
    made = c_null_ptr
    status = open_ranks(comm, ranks)
    if (status == 0) status = c_load(trim(path)//c_null_char, ranks, made)
    call c_ranks_free(ranks)
    call replace(model, made)
    call report(status, stat, errmsg)
  end subroutine

  subroutine save_file(model, path, comm, stat, errmsg)
    type(kermes_model), intent(in) :: model
    character(*), intent(in) :: path
    integer, intent(in), optional :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: ranks
    integer(c_int) :: status
    status = open_ranks(comm, ranks)
    if (status == 0) status = c_save(model%handle, trim(path)//c_null_char, ranks)
    call c_ranks_free(ranks)
    call report(status, stat, errmsg)
  end subroutine

  subroutine load_group(model, location, name, stat, errmsg)
    type(kermes_model), intent(inout) :: model
    integer(c_int64_t), intent(in) :: location
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    made = c_null_ptr
    call report(c_load_group(location, trim(name)//c_null_char, made), stat, errmsg)
    call replace(model, made)
  end subroutine

  subroutine save_group(model, location, name, stat, errmsg)
    type(kermes_model), intent(in) :: model
    integer(c_int64_t), intent(in) :: location
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_save_group(model%handle, location, trim(name)//c_null_char), stat, errmsg)
  end subroutine

  subroutine kermes_free(model)
    type(kermes_model), intent(inout) :: model
    call c_free(model%handle)
    model%handle = c_null_ptr
  end subroutine

  subroutine kermes_finalize()
    call report(c_finalize())
  end subroutine

  pure integer function kermes_features(model)
    type(kermes_model), intent(in) :: model
    kermes_features = c_features(model%handle)
  end function

  pure integer function kermes_rounds(model)
    type(kermes_model), intent(in) :: model
    kermes_rounds = c_rounds(model%handle)
  end function

  pure integer function kermes_columns(model, kind)
    type(kermes_model), intent(in) :: model
    integer, intent(in), optional :: kind
    kermes_columns = int(c_columns(model%handle, kind_or_value(kind)))
  end function

  pure integer(c_int) function kind_or_value(kind)
    integer, intent(in), optional :: kind
    kind_or_value = kermes_value
    if (present(kind)) kind_or_value = int(kind, c_int)
  end function

  pure logical function is_set(flag)
    logical, intent(in), optional :: flag
    is_set = .false.
    if (present(flag)) is_set = flag
  end function

  ! The number of elements from one address to another.
  integer(c_int64_t) function distance(first, second, element_bits)
    type(c_ptr), intent(in) :: first, second
    integer, intent(in) :: element_bits
    distance = (transfer(second, 0_c_intptr_t) - transfer(first, 0_c_intptr_t))/(element_bits/8)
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
