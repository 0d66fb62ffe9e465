! A closure that learns in place. Programs use the module kermes.
module kermes_surrogates
  use kermes_closures
  use kermes_offers
  implicit none

  type :: kermes_surrogate
    type(row_taker) :: taker
  end type

  interface kermes_create
    module procedure create_surrogate
  end interface
  interface kermes_predict_row
    module procedure try_row, try_row_by_int32
  end interface
  interface kermes_offer
    module procedure offer_row, offer_row_by_int32
  end interface
  interface kermes_free
    module procedure free_surrogate
  end interface

contains

  subroutine finish_surrogate(surrogate, made, features, outputs, ranks, status, stat, errmsg)
    type(kermes_surrogate), intent(inout) :: surrogate
    type(c_ptr), intent(in) :: made, ranks
    integer, intent(in) :: features, outputs
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call c_ranks_free(ranks)
    call c_surrogate_free(exchanged(surrogate%taker%it, made))
    if (status == 0) surrogate%taker%features = features
    if (status == 0) surrogate%taker%outputs = outputs
    call report(status, stat, errmsg)
  end subroutine

  subroutine create_surrogate(surrogate, feature_count, tolerances, features, outputs, max_bytes, audit_share, &
                              leaf_degree, seed, comm, stat, errmsg)
    type(kermes_surrogate), intent(inout) :: surrogate
    integer, intent(in) :: feature_count
    type(kermes_tolerance), intent(in) :: tolerances(:)
    type(kermes_field), intent(in), optional :: features(:), outputs(:)
    integer(c_int64_t), intent(in), optional :: max_bytes
    real(c_double), intent(in), optional :: audit_share
    integer, intent(in), optional :: leaf_degree, seed, comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(closure_parts), target :: parts
    type(c_ptr) :: made
    integer(c_int) :: status
    if (fails_to_describe(parts, feature_count, tolerances, features, outputs, seed, stat, errmsg)) return
    if (present(max_bytes)) parts%closure%max_bytes = max_bytes
    if (present(audit_share)) parts%closure%audit_share = merge(-1.0_c_double, audit_share, audit_share <= 0)
    if (present(leaf_degree)) parts%closure%leaf_degree = leaf_degree
    made = c_null_ptr
    status = open_ranks(comm, parts%closure%ranks)
    if (status == 0) status = c_surrogate_create(parts%closure, made)
    call finish_surrogate(surrogate, made, feature_count, size(tolerances), parts%closure%ranks, status, stat, errmsg)
  end subroutine

  subroutine kermes_restore(surrogate, checkpoint, comm, stat, errmsg)
    type(kermes_surrogate), intent(inout) :: surrogate
    type(kermes_model), intent(in) :: checkpoint
    integer, intent(in), optional :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: ranks, made
    integer(c_int) :: status
    if (fails_as_gone(checkpoint%it, "model", stat, errmsg)) return
    made = c_null_ptr
    status = open_ranks(comm, ranks)
    if (status == 0) status = c_surrogate_restore(checkpoint%it%address, ranks, made)
    call finish_surrogate(surrogate, made, kermes_features(checkpoint), kermes_columns(checkpoint), ranks, status, &
                          stat, errmsg)
  end subroutine

  subroutine kermes_checkpoint(surrogate, checkpoint, stat, errmsg)
    type(kermes_surrogate), intent(in) :: surrogate
    type(kermes_model), intent(inout) :: checkpoint
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    integer(c_int) :: status
    if (fails_as_gone(surrogate%taker%it, "surrogate", stat, errmsg)) return
    made = c_null_ptr
    status = c_surrogate_checkpoint(surrogate%taker%it%address, made)
    call finish(checkpoint, made, c_null_ptr, status, stat, errmsg)
  end subroutine

  subroutine kermes_learn(surrogate, stat, errmsg)
    type(kermes_surrogate), intent(inout) :: surrogate
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (fails_as_gone(surrogate%taker%it, "surrogate", stat, errmsg)) return
    call report(c_surrogate_learn(surrogate%taker%it%address), stat, errmsg)
  end subroutine

  subroutine kermes_get_report(surrogate, counts, stat, errmsg)
    type(kermes_surrogate), intent(in) :: surrogate
    type(kermes_surrogate_report), intent(out) :: counts
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (fails_as_gone(surrogate%taker%it, "surrogate", stat, errmsg)) return
    call report(c_surrogate_report(surrogate%taker%it%address, counts), stat, errmsg)
  end subroutine

  ! Unless is_hit, the values stay as they were.
  pure subroutine try_row(surrogate, id, row, values, is_hit)
    type(kermes_surrogate), intent(in) :: surrogate
    integer(c_int64_t), intent(in) :: id
    real(c_double), intent(in), target :: row(:)
    real(c_double), intent(inout) :: values(:)
    logical, intent(out) :: is_hit
    integer(c_int) :: answer
    call require_sizes(surrogate%taker, "surrogate", size(row), size(values))
    call c_surrogate_predict(surrogate%taker%it%address, id, c_loc(row(1)), stride_of(row), values, answer)
    is_hit = answer /= 0
  end subroutine

  pure subroutine try_row_by_int32(surrogate, id, row, values, is_hit)
    type(kermes_surrogate), intent(in) :: surrogate
    integer(c_int32_t), intent(in) :: id
    real(c_double), intent(in) :: row(:)
    real(c_double), intent(inout) :: values(:)
    logical, intent(out) :: is_hit
    call try_row(surrogate, int(id, c_int64_t), row, values, is_hit)
  end subroutine

  pure subroutine offer_row(surrogate, id, row, values)
    type(kermes_surrogate), intent(in) :: surrogate
    integer(c_int64_t), intent(in) :: id
    real(c_double), intent(in), target :: row(:)
    real(c_double), intent(in) :: values(:)
    integer(c_int) :: status
    call require_sizes(surrogate%taker, "surrogate", size(row), size(values))
    call c_surrogate_offer(surrogate%taker%it%address, id, c_loc(row(1)), stride_of(row), values, status)
    if (status /= 0) call fail("the surrogate refused a row")
  end subroutine

  pure subroutine offer_row_by_int32(surrogate, id, row, values)
    type(kermes_surrogate), intent(in) :: surrogate
    integer(c_int32_t), intent(in) :: id
    real(c_double), intent(in) :: row(:), values(:)
    call offer_row(surrogate, int(id, c_int64_t), row, values)
  end subroutine

  subroutine free_surrogate(surrogate)
    type(kermes_surrogate), intent(inout) :: surrogate
    call c_surrogate_free(released(surrogate%taker%it))
  end subroutine
end module
