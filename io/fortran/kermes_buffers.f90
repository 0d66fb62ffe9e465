! A sample of the rows that are offered. Programs use the module kermes.
module kermes_buffers
  use kermes_c_closures
  use kermes_offers
  implicit none

  type :: kermes_buffer
    type(row_taker) :: taker
  end type

  interface kermes_create
    module procedure create_buffer
  end interface
  interface kermes_offer
    module procedure sample_row, sample_row_by_int32
  end interface
  interface kermes_free
    module procedure free_buffer
  end interface

contains

  subroutine create_buffer(buffer, capacity, feature_count, output_count, seed, comm, stat, errmsg)
    type(kermes_buffer), intent(inout) :: buffer
    integer, intent(in) :: capacity, feature_count, output_count
    integer, intent(in), optional :: seed, comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: ranks, made
    integer(c_int64_t) :: chosen_seed
    integer(c_int) :: status
    chosen_seed = 0
    if (present(seed)) chosen_seed = seed
    made = c_null_ptr
    status = open_ranks(comm, ranks)
    if (status == 0) status = c_buffer_create(int(capacity, c_int64_t), feature_count, output_count, ranks, chosen_seed, made)
    call c_ranks_free(ranks)
    call c_buffer_free(exchanged(buffer%taker%it, made))
    if (status == 0) buffer%taker%features = feature_count
    if (status == 0) buffer%taker%outputs = output_count
    call report(status, stat, errmsg)
  end subroutine

  pure subroutine sample_row(buffer, id, row, values)
    type(kermes_buffer), intent(in) :: buffer
    integer(c_int64_t), intent(in) :: id
    real(c_double), intent(in), target :: row(:)
    real(c_double), intent(in) :: values(:)
    integer(c_int) :: status
    call require_sizes(buffer%taker, "buffer", size(row), size(values))
    call c_buffer_offer(buffer%taker%it%address, id, c_loc(row(1)), stride_of(row), values, status)
    if (status /= 0) call fail("the buffer refused a row")
  end subroutine

  pure subroutine sample_row_by_int32(buffer, id, row, values)
    type(kermes_buffer), intent(in) :: buffer
    integer(c_int32_t), intent(in) :: id
    real(c_double), intent(in) :: row(:), values(:)
    call sample_row(buffer, int(id, c_int64_t), row, values)
  end subroutine

  ! This rank's share, as x(rows, features), y(rows, outputs) and ids(rows).
  subroutine kermes_samples(buffer, x, y, ids, stat, errmsg)
    type(kermes_buffer), intent(in) :: buffer
    real(c_double), allocatable, intent(out) :: x(:, :), y(:, :)
    integer(c_int64_t), allocatable, intent(out) :: ids(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_data) :: data
    real(c_double), pointer :: by_row(:, :)
    integer(c_int64_t), pointer :: numbers(:)
    if (fails_as_gone(buffer%taker%it, "buffer", stat, errmsg)) return
    call report(c_buffer_samples(buffer%taker%it%address, data), stat, errmsg)
    allocate (x(data%x%rows, buffer%taker%features), y(data%x%rows, buffer%taker%outputs), ids(data%x%rows))
    if (data%x%rows == 0) return
    call c_f_pointer(data%x%values, by_row, [data%x%columns, data%x%rows])
    x(:, :) = transpose(by_row)
    call c_f_pointer(data%y%values, by_row, [data%y%columns, data%x%rows])
    y(:, :) = transpose(by_row)
    call c_f_pointer(data%row_ids%values, numbers, [data%x%rows])
    ids(:) = numbers
  end subroutine

  subroutine kermes_clear(buffer, stat, errmsg)
    type(kermes_buffer), intent(inout) :: buffer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (fails_as_gone(buffer%taker%it, "buffer", stat, errmsg)) return
    call report(c_buffer_clear(buffer%taker%it%address), stat, errmsg)
  end subroutine

  subroutine free_buffer(buffer)
    type(kermes_buffer), intent(inout) :: buffer
    call c_buffer_free(released(buffer%taker%it))
  end subroutine
end module
