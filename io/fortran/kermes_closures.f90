! What a surrogate and kermes_tabulate are told of a closure, and the latter itself. Programs use the module kermes.
module kermes_closures
  use kermes_c_closures
  use kermes_models
  implicit none

  ! An error of at most absolute + relative*abs(value), and a value from min to max.
  type :: kermes_tolerance
    real(c_double) :: absolute = 0, relative = 0, min = -huge(0.0_c_double), max = huge(0.0_c_double)
  end type

  type :: kermes_tabulation
    integer(c_int64_t) :: calls = 0
    real(c_double), allocatable :: unmet(:, :, :)  ! (feature, low or high, box), the worst box first
    real(c_double) :: unmet_share = 0
  end type

  abstract interface
    subroutine kermes_function(x, y)
      import
      real(c_double), intent(in) :: x(:)
      real(c_double), intent(out) :: y(:)
    end subroutine
  end interface

  ! A closure as C reads it. It must be a target, and last until C has.
  type :: closure_parts
    type(c_closure) :: closure
    type(c_tolerance), allocatable :: tolerances(:)
    type(field_list) :: features, outputs
    procedure(kermes_function), pointer, nopass :: function => null()
  end type

contains

  logical function fails_to_describe(parts, feature_count, tolerances, features, outputs, seed, stat, errmsg) result(fails)
    type(closure_parts), intent(inout), target :: parts
    integer, intent(in) :: feature_count
    type(kermes_tolerance), intent(in) :: tolerances(:)
    type(kermes_field), intent(in), optional :: features(:), outputs(:)
    integer, intent(in), optional :: seed
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: k
    fails = .true.
    if (fails_as_miscounted(features, int(feature_count, c_int64_t), "feature", stat, errmsg)) return
    if (fails_as_miscounted(outputs, size(tolerances, kind=c_int64_t), "output", stat, errmsg)) return
    fails = .false.
    allocate (parts%tolerances(max(size(tolerances), 1)))
    do k = 1, size(tolerances)
      associate (given => tolerances(k), made => parts%tolerances(k))
        made = c_tolerance(given%absolute, given%relative)
        made%has_min = merge(0, 1, given%min <= -huge(given%min))
        made%has_max = merge(0, 1, given%max >= huge(given%max))
        if (made%has_min /= 0) made%min = given%min
        if (made%has_max /= 0) made%max = given%max
      end associate
    end do
    parts%closure = c_closure(feature_count, size(tolerances), c_loc(parts%tolerances))
    parts%closure%features = listed(features, parts%features)
    parts%closure%outputs = listed(outputs, parts%outputs)
    if (present(seed)) parts%closure%seed = seed
  end function

  integer(c_int) function call_each_row(context, rows, x_address, y_address) bind(c, name="")
    type(c_ptr), value :: context, x_address, y_address
    integer(c_int64_t), value :: rows
    type(closure_parts), pointer :: parts
    real(c_double), pointer :: x(:, :), y(:, :)
    integer(c_int64_t) :: row
    call c_f_pointer(context, parts)
    call c_f_pointer(x_address, x, [int(parts%closure%feature_count, c_int64_t), rows])
    call c_f_pointer(y_address, y, [int(parts%closure%output_count, c_int64_t), rows])
    do row = 1, rows
      call parts%function(x(:, row), y(:, row))
    end do
    call_each_row = 0
  end function

  subroutine kermes_tabulate(model, function, low, high, tolerances, tabulation, features, outputs, max_calls, seed, &
                             comm, stat, errmsg)
    type(kermes_model), intent(inout) :: model
    procedure(kermes_function) :: function
    real(c_double), intent(in) :: low(:), high(:)
    type(kermes_tolerance), intent(in) :: tolerances(:)
    type(kermes_tabulation), intent(out) :: tabulation
    type(kermes_field), intent(in), optional :: features(:), outputs(:)
    integer, intent(in), optional :: max_calls, seed, comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(closure_parts), target :: parts
    type(c_tabulation) :: found
    real(c_double), pointer :: unmet(:, :, :)
    type(c_ptr) :: made
    integer(c_int) :: status

    if (size(low) /= size(high)) then
      call fail("low and high need one entry for each feature", stat, errmsg)
      return
    end if
    if (fails_to_describe(parts, size(low), tolerances, features, outputs, seed, stat, errmsg)) return
    if (present(max_calls)) parts%closure%max_calls = max_calls
    parts%function => function
    made = c_null_ptr
    status = open_ranks(comm, parts%closure%ranks)
    if (status == 0) status = c_tabulate(parts%closure, c_funloc(call_each_row), c_loc(parts), low, high, made, found)
    tabulation%calls = found%calls
    tabulation%unmet_share = found%unmet_share
    allocate (tabulation%unmet(size(low), 2, found%unmet_count))
    if (found%unmet_count > 0) then
      call c_f_pointer(found%unmet, unmet, shape(tabulation%unmet))
      tabulation%unmet(:, :, :) = unmet
    end if
    call finish(model, made, parts%closure%ranks, status, stat, errmsg)
  end subroutine
end module
