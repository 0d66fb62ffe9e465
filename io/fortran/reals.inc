! The calls that take plain arrays of real(wp).
private
public :: kermes_train, kermes_refit, kermes_evaluate, kermes_fit_validity, kermes_check, kermes_predict, kermes_predict_row

interface kermes_train
  module procedure train
end interface
interface kermes_refit
  module procedure refit
end interface
interface kermes_evaluate
  module procedure evaluate
end interface
interface kermes_fit_validity
  module procedure fit_validity
end interface
interface kermes_check
  module procedure check
end interface
interface kermes_predict
  module procedure predict
end interface
interface kermes_predict_row
  module procedure predict_row, predict_value
end interface

contains

! For the length of a call, in which even a copy of the caller's array stays where it is.
type(kermes_array) function view(x, features_first) result(array)
  real(wp), target :: x(..)
  logical, intent(in), optional :: features_first
  real(wp), pointer :: vector(:), matrix(:, :)
  select rank (x)
  rank (1)
    vector => x
    array = kermes_pointer_view(vector)
  rank (2)
    matrix => x
    array = kermes_pointer_view(matrix, features_first)
  rank default
    call fail("an array must have rank 1 or 2; remap others with a pointer")
  end select
end function

type(kermes_array) function weights_of(weights) result(array)
  real(wp), intent(in), target, optional :: weights(:)
  array = kermes_array()
  if (present(weights)) array = view(weights)
end function

subroutine train(model, x, y, parameters, weights, categorical, features_first, resume, comm, stat, errmsg, &
                 features, outputs)
  type(kermes_model), intent(inout) :: model
  real(wp), intent(in), target :: x(:, :), y(..)
  character(*), intent(in) :: parameters
  real(wp), intent(in), target, optional :: weights(:)
  logical, intent(in), optional :: categorical(:), features_first, resume
  integer, intent(in), optional :: comm
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(kermes_field), intent(in), optional :: features(:), outputs(:)
  call train_arrays(model, view(x, features_first), view(y, features_first), parameters, weights_of(weights), &
                    categorical=categorical, resume=resume, comm=comm, stat=stat, errmsg=errmsg, features=features, &
                    outputs=outputs)
end subroutine

subroutine refit(model, x, y, decay, parameters, weights, features_first, comm, stat, errmsg)
  type(kermes_model), intent(inout) :: model
  real(wp), intent(in), target :: x(:, :), y(..)
  real(c_double), intent(in) :: decay
  character(*), intent(in), optional :: parameters
  real(wp), intent(in), target, optional :: weights(:)
  logical, intent(in), optional :: features_first
  integer, intent(in), optional :: comm
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call refit_arrays(model, view(x, features_first), view(y, features_first), decay, parameters, weights_of(weights), &
                    comm=comm, stat=stat, errmsg=errmsg)
end subroutine

subroutine evaluate(model, x, y, score, metric, weights, features_first, comm, stat, errmsg)
  type(kermes_model), intent(in) :: model
  real(wp), intent(in), target :: x(:, :), y(..)
  real(c_double), intent(out) :: score
  character(*), intent(in), optional :: metric
  real(wp), intent(in), target, optional :: weights(:)
  logical, intent(in), optional :: features_first
  integer, intent(in), optional :: comm
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call evaluate_arrays(model, view(x, features_first), view(y, features_first), score, metric, weights_of(weights), &
                       comm=comm, stat=stat, errmsg=errmsg)
end subroutine

subroutine fit_validity(model, x, false_alarms, held_out, seed, weights, features_first, comm, stat, errmsg)
  type(kermes_model), intent(inout) :: model
  real(wp), intent(in), target :: x(:, :)
  real(c_double), intent(in), optional :: false_alarms, held_out
  integer, intent(in), optional :: seed, comm
  real(wp), intent(in), target, optional :: weights(:)
  logical, intent(in), optional :: features_first
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call fit_validity_arrays(model, view(x, features_first), false_alarms, held_out, seed, weights_of(weights), &
                           comm=comm, stat=stat, errmsg=errmsg)
end subroutine

subroutine check(model, x, out, features_first, stat, errmsg)
  type(kermes_model), intent(in) :: model
  real(wp), intent(in), target :: x(:, :)
  real(wp), intent(inout), target :: out(:, :)
  logical, intent(in), optional :: features_first
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call check_arrays(model, view(x, features_first), view(out, features_first), stat, errmsg)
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

! jacobian(j, k) is the derivative of value k with respect to feature j, and hessians(i, j, k) the second.
pure subroutine predict_row(model, row, values, jacobian, stat, errmsg, hessians, bounds)
  type(kermes_model), intent(in) :: model
  real(wp), intent(in), target :: row(:)
  real(wp), intent(out), contiguous :: values(:)
  real(wp), intent(out), contiguous, optional :: jacobian(:, :), hessians(:, :, :), bounds(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  logical :: is_fit

  call admit(model, size(row), is_fit, stat, errmsg)
  if (.not. is_fit) return
  is_fit = wp == c_double .or. .not. (present(jacobian) .or. present(hessians) .or. present(bounds))
  if (present(jacobian)) is_fit = is_fit .and. all(shape(jacobian) == [size(row), size(values)])
  if (present(hessians)) is_fit = is_fit .and. present(jacobian) .and. &
                                  all(shape(hessians) == [size(row), size(row), size(values)])
  if (present(bounds)) is_fit = is_fit .and. size(bounds) == size(values)
  if (size(values) /= kermes_columns(model)) then
    call fail("values needs kermes_columns(model) entries", stat, errmsg)
  else if (.not. is_fit) then
    call fail("give jacobian(features, values), hessians(features, features, values) with it, and bounds(values), "// &
              "all in double precision", stat, errmsg)
  else if ((present(hessians) .or. present(bounds)) .and. .not. kermes_is_smooth(model)) then
    call fail("only a smooth model has second derivatives and error bounds; train with booster=smooth", stat, errmsg)
  else
    call c_predict_row(model%it%address, c_loc(row(1)), &
                       distance(c_loc(row(1)), c_loc(row(min(2, size(row)))), storage_size(row)), &
                       values, jacobian, hessians, bounds)
  end if
end subroutine

pure subroutine predict_value(model, row, value, stat, errmsg, bound)
  type(kermes_model), intent(in) :: model
  real(wp), intent(in) :: row(:)
  real(wp), intent(out) :: value
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  real(wp), intent(out), optional :: bound
  real(wp) :: values(1), bounds(1)
  if (present(bound)) then
    call predict_row(model, row, values, stat=stat, errmsg=errmsg, bounds=bounds)
    bound = bounds(1)
  else
    call predict_row(model, row, values, stat=stat, errmsg=errmsg)
  end if
  value = values(1)
end subroutine
