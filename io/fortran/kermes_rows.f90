! The calls on one row of a model that take only double precision. Programs use the module kermes.
module kermes_rows
  use kermes_models
  implicit none

contains

  ! Whether the model is there, and the row has its length.
  pure subroutine admit(model, length, is_fit, stat, errmsg)
    type(kermes_model), intent(in) :: model
    integer, intent(in) :: length
    logical, intent(out) :: is_fit
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    is_fit = is_live(model%it) .and. length == kermes_features(model)
    if (present(stat)) stat = 0
    if (.not. is_live(model%it)) then
      call fail_as_gone(model%it, "model", stat, errmsg)
    else if (.not. is_fit) then
      call fail("row needs kermes_features(model) entries", stat, errmsg)
    end if
  end subroutine

  ! The feature and the output count from 1. `found` is NaN if no value from low to high is seen to give the target.
  pure subroutine kermes_invert_row(model, row, feature, target, low, high, found, output, stat, errmsg)
    type(kermes_model), intent(in) :: model
    real(c_double), intent(in), target :: row(:)
    integer, intent(in) :: feature
    real(c_double), intent(in) :: target, low, high
    real(c_double), intent(out) :: found
    integer, intent(in), optional :: output
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: chosen
    logical :: is_fit
    call admit(model, size(row), is_fit, stat, errmsg)
    if (.not. is_fit) return
    chosen = 1
    if (present(output)) chosen = output
    if (.not. kermes_is_smooth(model)) then
      call fail("only a smooth model has an inverse; train with booster=smooth", stat, errmsg)
    else if (feature < 1 .or. feature > size(row) .or. chosen < 1 .or. chosen > kermes_columns(model)) then
      call fail("the feature or the output to invert is not one of the model's, counted from 1", stat, errmsg)
    else
      call c_invert_row(model%it%address, c_loc(row(1)), stride_of(row), feature - 1, chosen - 1, target, low, high, found)
    end if
  end subroutine

  pure subroutine kermes_check_row(model, row, is_accepted, score, stat, errmsg)
    type(kermes_model), intent(in) :: model
    real(c_double), intent(in), target :: row(:)
    logical, intent(out) :: is_accepted
    real(c_double), intent(out), optional :: score
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: answer
    logical :: is_fit
    is_accepted = .false.
    call admit(model, size(row), is_fit, stat, errmsg)
    if (.not. is_fit) return
    if (kermes_has_validity(model)) then
      call c_check_row(model%it%address, c_loc(row(1)), stride_of(row), answer, score)
      is_accepted = answer /= 0
    else
      call fail("the model has no validity check; make one with kermes_fit_validity", stat, errmsg)
    end if
  end subroutine
end module
