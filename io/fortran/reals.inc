! The calls that take plain arrays of real(wp), whose C type is element_type.
private
public :: kermes_view, kermes_train, kermes_predict, kermes_predict_row

interface kermes_view
  module procedure view
end interface
interface kermes_train
  module procedure train
end interface
interface kermes_predict
  module procedure predict
end interface
interface kermes_predict_row
  module procedure predict_row, predict_value
end interface

contains

type(kermes_array) function view(x, features_first, on_device) result(array)
  real(wp), target :: x(..)
  include "view.inc"
end function

subroutine train(model, x, y, parameters, weights, categorical, features_first, resume, comm, stat, errmsg)
  type(kermes_model), intent(inout) :: model
  real(wp), intent(in), target :: x(:, :), y(..)
  character(*), intent(in) :: parameters
  real(wp), intent(in), target, optional :: weights(:)
  logical, intent(in), optional :: categorical(:), features_first, resume
  integer, intent(in), optional :: comm
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(kermes_array) :: row_weights
  if (present(weights)) row_weights = view(weights)
  call train_arrays(model, view(x, features_first), view(y, features_first), parameters, row_weights, &
                    categorical=categorical, resume=resume, comm=comm, stat=stat, errmsg=errmsg)
end subroutine

subroutine predict(model, x, out, kind, features_first, stat, errmsg)
  type(kermes_model), intent(in) :: model
  real(wp), intent(in), target :: x(:, :)
  real(wp), intent(inout), target :: out(..)
  integer, intent(in), optional :: kind
  logical, intent(in), optional :: features_first
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call predict_arrays(model, view(x, features_first), view(out, features_first), kind, stat, errmsg)
end subroutine

! jacobian(j, k) is the derivative of value k with respect to feature j.
recursive subroutine predict_row(model, row, values, jacobian, stat, errmsg)
  type(kermes_model), intent(in) :: model
  real(wp), intent(in), target :: row(:)
  real(wp), intent(out), target, contiguous :: values(:)
  real(wp), intent(out), target, contiguous, optional :: jacobian(:, :)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  integer(c_int64_t) :: stride

  if (size(row) == 0 .or. size(row) /= kermes_features(model) .or. size(values) /= kermes_columns(model)) then
    call fail("row needs kermes_features(model) entries, and values kermes_columns(model)", stat, errmsg)
    return
  end if
  stride = distance(c_loc(row(1)), c_loc(row(min(2, size(row)))), storage_size(row))
  if (present(jacobian)) then
    if (wp == c_double .and. all(shape(jacobian) == [size(row), size(values)])) then
      call report(c_predict_row_jacobian(model%handle, c_loc(row(1)), stride, c_loc(values), c_loc(jacobian)), stat, errmsg)
    else
      call fail("jacobian must be in double precision, features by values", stat, errmsg)
    end if
  else if (wp == c_double) then
    call report(c_predict_row(model%handle, c_loc(row(1)), stride, c_loc(values)), stat, errmsg)
  else
    call report(c_predict_row_float(model%handle, c_loc(row(1)), stride, c_loc(values)), stat, errmsg)
  end if
end subroutine

recursive subroutine predict_value(model, row, value, stat, errmsg)
  type(kermes_model), intent(in) :: model
  real(wp), intent(in) :: row(:)
  real(wp), intent(out) :: value
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  real(wp) :: values(1)
  call predict_row(model, row, values, stat=stat, errmsg=errmsg)
  value = values(1)
end subroutine
