! The calls that fit or score a model on described arrays. Programs use the module kermes.
module kermes_training
  use kermes_models
  implicit none

  ! Some of the rows. Only x and y are required.
  type :: kermes_batch
    type(kermes_array) :: x = kermes_array(), y = kermes_array(), weights = kermes_array()
    type(kermes_array) :: row_ids = kermes_array(), groups = kermes_array(), base_margins = kermes_array()
  end type

  abstract interface
    ! Gives a batch, from 1, in host arrays that hold until the next call. Each is asked for several times.
    subroutine kermes_batch_reader(batch, rows, stat)
      import
      integer, intent(in) :: batch
      type(kermes_batch), intent(inout) :: rows
      integer, intent(inout) :: stat
    end subroutine
  end interface

  type :: batch_source
    procedure(kermes_batch_reader), pointer, nopass :: read => null()
  end type

  interface kermes_train
    module procedure train_arrays, train_batches
  end interface
  interface kermes_refit
    module procedure refit_arrays
  end interface
  interface kermes_evaluate
    module procedure evaluate_arrays
  end interface
  interface kermes_fit_validity
    module procedure fit_validity_arrays
  end interface

contains

  type(c_data) function data_of(x, y, weights, row_ids, groups, base_margins) result(data)
    type(kermes_array), intent(in) :: x
    type(kermes_array), intent(in), optional :: y, weights, row_ids, groups, base_margins
    data = c_data(x=x)
    if (present(y)) data%y = y
    if (present(weights)) data%weights = weights
    if (present(row_ids)) data%row_ids = row_ids
    if (present(groups)) data%groups = groups
    if (present(base_margins)) data%base_margins = base_margins
  end function

  function c_text(text)
    character(*), intent(in), optional :: text
    character(:), allocatable :: c_text
    c_text = c_null_char
    if (present(text)) c_text = trim(text)//c_null_char
  end function

  subroutine train_arrays(model, x, y, parameters, weights, row_ids, groups, base_margins, categorical, &
                          valid_x, valid_y, resume, comm, stat, errmsg, features, outputs)
    type(kermes_model), intent(inout) :: model
    type(kermes_array), intent(in) :: x, y
    character(*), intent(in) :: parameters
    type(kermes_array), intent(in), optional :: weights, row_ids, groups, base_margins, valid_x, valid_y
    logical, intent(in), optional :: categorical(:), resume
    integer, intent(in), optional :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(kermes_field), intent(in), optional :: features(:), outputs(:)
    call train_data(model, data_of(x, y, weights, row_ids, groups, base_margins), parameters, categorical, valid_x, &
                    valid_y, resume, comm, stat, errmsg, features, outputs)
  end subroutine

  integer(c_int) function call_reader(context, batch, data) bind(c, name="")
    type(c_ptr), value :: context
    integer(c_int64_t), value :: batch
    type(c_data), intent(inout) :: data
    type(batch_source), pointer :: source
    type(kermes_batch) :: rows
    integer :: stat
    call c_f_pointer(context, source)
    stat = 0
    call source%read(int(batch) + 1, rows, stat)
    data = data_of(rows%x, rows%y, rows%weights, rows%row_ids, rows%groups, rows%base_margins)
    call_reader = stat
  end function

  subroutine train_batches(model, batches, read, parameters, categorical, valid_x, valid_y, resume, comm, stat, errmsg, &
                           features, outputs)
    type(kermes_model), intent(inout) :: model
    integer, intent(in) :: batches
    procedure(kermes_batch_reader) :: read
    character(*), intent(in) :: parameters
    type(kermes_array), intent(in), optional :: valid_x, valid_y
    logical, intent(in), optional :: categorical(:), resume
    integer, intent(in), optional :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(kermes_field), intent(in), optional :: features(:), outputs(:)
    type(batch_source), target :: source
    type(c_data) :: data
    source%read => read
    data = c_data(read_batch=c_funloc(call_reader), context=c_loc(source), batches=batches)
    if (present(categorical)) data%x%columns = size(categorical)
    if (present(features)) data%x%columns = size(features)
    if (present(outputs)) data%y%columns = size(outputs)
    call train_data(model, data, parameters, categorical, valid_x, valid_y, resume, comm, stat, errmsg, features, outputs)
  end subroutine

  subroutine train_data(model, rows, parameters, categorical, valid_x, valid_y, resume, comm, stat, errmsg, features, &
                        outputs)
    type(kermes_model), intent(inout) :: model
    type(c_data), intent(in) :: rows
    character(*), intent(in) :: parameters
    type(kermes_array), intent(in), optional :: valid_x, valid_y
    logical, intent(in), optional :: categorical(:), resume
    integer, intent(in), optional :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(kermes_field), intent(in), optional :: features(:), outputs(:)
    type(c_data), target :: data, validation
    type(field_list), target :: feature_list, output_list
    integer(c_int), allocatable, target :: flags(:)
    type(c_ptr) :: validation_address, from, made
    integer(c_int) :: status

    if (is_set(resume) .and. is_stale(model%it)) then
      call fail_as_gone(model%it, "model", stat, errmsg)
      return
    end if
    if (fails_as_miscounted(features, rows%x%columns, "feature", stat, errmsg)) return
    if (fails_as_miscounted(outputs, rows%y%columns, "output", stat, errmsg)) return
    data = rows
    data%features = listed(features, feature_list)
    data%outputs = listed(outputs, output_list)
    if (present(categorical)) then
      if (size(categorical) /= rows%x%columns) then
        call fail("categorical needs one entry for each feature", stat, errmsg)
        return
      end if
      flags = merge(1_c_int, 0_c_int, categorical)
      data%categorical = c_loc(flags)
    end if
    if (present(valid_x)) validation%x = valid_x
    if (present(valid_y)) validation%y = valid_y
    validation_address = merge(c_loc(validation), c_null_ptr, present(valid_x) .or. present(valid_y))
    from = merge(model%it%address, c_null_ptr, is_set(resume))

    made = c_null_ptr
    status = open_ranks(comm, data%ranks)
    if (status == 0) status = c_train(data, validation_address, c_text(parameters), from, made)
    call finish(model, made, data%ranks, status, stat, errmsg)
  end subroutine

  subroutine refit_arrays(model, x, y, decay, parameters, weights, row_ids, groups, base_margins, comm, stat, errmsg)
    type(kermes_model), intent(inout) :: model
    type(kermes_array), intent(in) :: x, y
    real(c_double), intent(in) :: decay
    character(*), intent(in), optional :: parameters
    type(kermes_array), intent(in), optional :: weights, row_ids, groups, base_margins
    integer, intent(in), optional :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_data) :: data
    type(c_ptr) :: made
    integer(c_int) :: status
    if (fails_as_gone(model%it, "model", stat, errmsg)) return
    data = data_of(x, y, weights, row_ids, groups, base_margins)
    made = c_null_ptr
    status = open_ranks(comm, data%ranks)
    if (status == 0) status = c_refit(model%it%address, data, decay, c_text(parameters), made)
    call finish(model, made, data%ranks, status, stat, errmsg)
  end subroutine

  subroutine evaluate_arrays(model, x, y, score, metric, weights, groups, base_margins, comm, stat, errmsg)
    type(kermes_model), intent(in) :: model
    type(kermes_array), intent(in) :: x, y
    real(c_double), intent(out) :: score
    character(*), intent(in), optional :: metric
    type(kermes_array), intent(in), optional :: weights, groups, base_margins
    integer, intent(in), optional :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_data) :: data
    integer(c_int) :: status
    if (fails_as_gone(model%it, "model", stat, errmsg)) return
    data = data_of(x, y, weights, groups=groups, base_margins=base_margins)
    status = open_ranks(comm, data%ranks)
    if (status == 0) status = c_evaluate(model%it%address, data, c_text(metric), score)
    call c_ranks_free(data%ranks)
    call report(status, stat, errmsg)
  end subroutine

  subroutine fit_validity_arrays(model, x, false_alarms, held_out, seed, weights, row_ids, comm, stat, errmsg)
    type(kermes_model), intent(inout) :: model
    type(kermes_array), intent(in) :: x
    real(c_double), intent(in), optional :: false_alarms, held_out
    integer, intent(in), optional :: seed, comm
    type(kermes_array), intent(in), optional :: weights, row_ids
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_validity_options) :: options
    type(c_data) :: data
    type(c_ptr) :: made
    integer(c_int) :: status
    if (fails_as_gone(model%it, "model", stat, errmsg)) return
    if (present(false_alarms)) options%false_alarms = false_alarms
    if (present(held_out)) options%held_out = held_out
    if (present(seed)) options%seed = seed
    data = data_of(x, weights=weights, row_ids=row_ids)
    made = c_null_ptr
    status = open_ranks(comm, data%ranks)
    if (status == 0) status = c_fit_validity(model%it%address, data, options, made)
    call finish(model, made, data%ranks, status, stat, errmsg)
  end subroutine
end module
