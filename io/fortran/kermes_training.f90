! The calls that fit or score a model on described arrays. Programs use the module kermes.
module kermes_training
  use kermes_models
  implicit none

  interface kermes_train
    module procedure train_arrays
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
    type(c_data), target :: data, validation
    type(field_list), target :: feature_list, output_list
    integer(c_int), allocatable, target :: flags(:)
    type(c_ptr) :: validation_address, from, made
    integer(c_int) :: status

    if (is_set(resume) .and. is_stale(model%it)) then
      call fail_as_gone(model%it, "model", stat, errmsg)
      return
    end if
    if (fails_as_miscounted(features, x%columns, "feature", stat, errmsg)) return
    if (fails_as_miscounted(outputs, y%columns, "output", stat, errmsg)) return
    data = data_of(x, y, weights, row_ids, groups, base_margins)
    data%features = listed(features, feature_list)
    data%outputs = listed(outputs, output_list)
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
