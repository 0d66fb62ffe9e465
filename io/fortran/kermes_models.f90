! A model, and the calls on it that do not depend on the kind of the caller's reals. Programs use the module kermes.
module kermes_models
  use kermes_descriptions
  implicit none

  type :: kermes_model
    type(handle) :: it
  end type

  interface kermes_load
    module procedure load_file, load_group
  end interface
  interface kermes_save
    module procedure save_file, save_group
  end interface
  interface kermes_predict
    module procedure predict_arrays
  end interface
  interface kermes_check
    module procedure check_arrays
  end interface
  interface kermes_free
    module procedure free_model
  end interface

contains

  ! The end of a call that makes a model.
  subroutine finish(model, made, ranks, status, stat, errmsg)
    type(kermes_model), intent(inout) :: model
    type(c_ptr), intent(in) :: made, ranks
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call c_ranks_free(ranks)
    call c_free(exchanged(model%it, made))
    call report(status, stat, errmsg)
  end subroutine

  subroutine predict_arrays(model, x, out, kind, stat, errmsg)
    type(kermes_model), intent(in) :: model
    type(kermes_array) :: x, out
    integer, intent(in), optional :: kind
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (fails_as_gone(model%it, "model", stat, errmsg)) return
    call report(c_predict(model%it%address, x, kind_or_value(kind), out), stat, errmsg)
  end subroutine

  subroutine check_arrays(model, x, out, stat, errmsg)
    type(kermes_model), intent(in) :: model
    type(kermes_array) :: x, out
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (fails_as_gone(model%it, "model", stat, errmsg)) return
    call report(c_check(model%it%address, x, out), stat, errmsg)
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
    call finish(model, made, ranks, status, stat, errmsg)
  end subroutine

  subroutine save_file(model, path, comm, stat, errmsg)
    type(kermes_model), intent(in) :: model
    character(*), intent(in) :: path
    integer, intent(in), optional :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: ranks
    integer(c_int) :: status
    if (fails_as_gone(model%it, "model", stat, errmsg)) return
    status = open_ranks(comm, ranks)
    if (status == 0) status = c_save(model%it%address, trim(path)//c_null_char, ranks)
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
    integer(c_int) :: status
    made = c_null_ptr
    status = c_load_group(location, trim(name)//c_null_char, made)
    call finish(model, made, c_null_ptr, status, stat, errmsg)
  end subroutine

  subroutine save_group(model, location, name, stat, errmsg)
    type(kermes_model), intent(in) :: model
    integer(c_int64_t), intent(in) :: location
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (fails_as_gone(model%it, "model", stat, errmsg)) return
    call report(c_save_group(model%it%address, location, trim(name)//c_null_char), stat, errmsg)
  end subroutine

  ! Makes `bound` the model for rows whose fields come in this order.
  subroutine kermes_bind(model, fields, bound, stat, errmsg)
    type(kermes_model), intent(in) :: model
    type(kermes_field), intent(in) :: fields(:)
    type(kermes_model), intent(inout) :: bound
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(field_list), target :: list
    type(c_ptr) :: made
    integer(c_int) :: status
    if (fails_as_gone(model%it, "model", stat, errmsg)) return
    made = c_null_ptr
    status = c_bind(model%it%address, listed(fields, list), size(fields, kind=c_int), made)
    call finish(bound, made, c_null_ptr, status, stat, errmsg)
  end subroutine

  subroutine kermes_describe(model, features, outputs)
    type(kermes_model), intent(in) :: model
    type(kermes_field), allocatable, intent(out) :: features(:), outputs(:)
    type(c_field) :: field
    integer(c_int) :: i
    allocate (features(kermes_features(model)), outputs(kermes_columns(model, kermes_margin)))
    do i = 1, size(features)
      call report(c_get_feature(model%it%address, i - 1, field))
      call take_field(field, features(i))
    end do
    do i = 1, size(outputs)
      call report(c_get_output(model%it%address, i - 1, field))
      call take_field(field, outputs(i))
    end do
  end subroutine

  subroutine free_model(model)
    type(kermes_model), intent(inout) :: model
    call c_free(released(model%it))
  end subroutine

  subroutine kermes_finalize()
    call report(c_finalize())
  end subroutine

  pure integer function kermes_features(model)
    type(kermes_model), intent(in) :: model
    kermes_features = c_features(address_of(model%it))
  end function

  pure integer function kermes_rounds(model)
    type(kermes_model), intent(in) :: model
    kermes_rounds = c_rounds(address_of(model%it))
  end function

  pure integer function kermes_columns(model, kind)
    type(kermes_model), intent(in) :: model
    integer, intent(in), optional :: kind
    kermes_columns = int(c_columns(address_of(model%it), kind_or_value(kind)))
  end function

  pure logical function kermes_is_smooth(model)
    type(kermes_model), intent(in) :: model
    kermes_is_smooth = c_is_smooth(address_of(model%it)) /= 0
  end function

  pure logical function kermes_has_validity(model)
    type(kermes_model), intent(in) :: model
    kermes_has_validity = c_has_validity(address_of(model%it)) /= 0
  end function

  pure integer(c_int) function kind_or_value(kind)
    integer, intent(in), optional :: kind
    kind_or_value = kermes_value
    if (present(kind)) kind_or_value = int(kind, c_int)
  end function
end module
