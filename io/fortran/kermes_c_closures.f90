! The declarations of closures.h. Programs use the module kermes.
module kermes_c_closures
  use kermes_c
  implicit none

  type, bind(c) :: c_tolerance
    real(c_double) :: absolute = 0, relative = 0
    integer(c_int) :: has_min = 0, has_max = 0
    real(c_double) :: min = 0, max = 0
    integer(c_int64_t) :: reserved(4) = 0
  end type

  type, bind(c) :: c_closure
    integer(c_int) :: feature_count = 0, output_count = 0
    type(c_ptr) :: tolerances = c_null_ptr, features = c_null_ptr, outputs = c_null_ptr, ranks = c_null_ptr
    integer(c_int64_t) :: seed = 0, max_bytes = 0
    real(c_double) :: audit_share = 0
    integer(c_int) :: leaf_degree = 0
    integer(c_int64_t) :: max_calls = 0, reserved(16) = 0
  end type

  type, bind(c) :: kermes_surrogate_report
    integer(c_int64_t) :: hits = 0, fallbacks = 0, audits = 0, failed_audits = 0
    real(c_double) :: worst_audit = 0
    integer(c_int64_t) :: rows = 0, leaves = 0, bytes = 0
    integer(c_int) :: is_full = 0
    integer(c_int64_t) :: reserved(16) = 0
  end type

  type, bind(c) :: c_tabulation
    integer(c_int64_t) :: calls = 0, unmet_count = 0
    type(c_ptr) :: unmet = c_null_ptr
    real(c_double) :: unmet_share = 0
    integer(c_int64_t) :: reserved(16) = 0
  end type

  interface
    ! The status keeps a compiler from taking a pure call for one without effect.
    pure subroutine c_surrogate_offer(owner, id, row, stride, values, status) bind(c, name="kermes_fortran_offer")
      import
      type(c_ptr), value :: owner, row
      integer(c_int64_t), value :: id, stride
      real(c_double), intent(in) :: values(*)
      integer(c_int), intent(out) :: status
    end subroutine

    pure subroutine c_buffer_offer(owner, id, row, stride, values, status) bind(c, name="kermes_fortran_sample")
      import
      type(c_ptr), value :: owner, row
      integer(c_int64_t), value :: id, stride
      real(c_double), intent(in) :: values(*)
      integer(c_int), intent(out) :: status
    end subroutine

    integer(c_int) function c_surrogate_learn(owner) bind(c, name="kermes_surrogate_learn")
      import
      type(c_ptr), value :: owner
    end function

    integer(c_int) function c_buffer_clear(owner) bind(c, name="kermes_buffer_clear")
      import
      type(c_ptr), value :: owner
    end function

    subroutine c_surrogate_free(object) bind(c, name="kermes_surrogate_free")
      import
      type(c_ptr), value :: object
    end subroutine

    subroutine c_buffer_free(object) bind(c, name="kermes_buffer_free")
      import
      type(c_ptr), value :: object
    end subroutine

    integer(c_int) function c_surrogate_create(closure, surrogate) bind(c, name="kermes_surrogate_create")
      import
      type(c_closure), intent(in) :: closure
      type(c_ptr), intent(inout) :: surrogate
    end function

    integer(c_int) function c_surrogate_restore(checkpoint, ranks, surrogate) bind(c, name="kermes_surrogate_restore")
      import
      type(c_ptr), value :: checkpoint, ranks
      type(c_ptr), intent(inout) :: surrogate
    end function

    integer(c_int) function c_surrogate_report(surrogate, report) bind(c, name="kermes_surrogate_get_report")
      import
      type(c_ptr), value :: surrogate
      type(kermes_surrogate_report), intent(inout) :: report
    end function

    integer(c_int) function c_surrogate_checkpoint(surrogate, checkpoint) bind(c, name="kermes_surrogate_checkpoint")
      import
      type(c_ptr), value :: surrogate
      type(c_ptr), intent(inout) :: checkpoint
    end function

    pure subroutine c_surrogate_predict(surrogate, id, row, stride, values, is_hit) bind(c, name="kermes_fortran_try")
      import
      type(c_ptr), value :: surrogate, row
      integer(c_int64_t), value :: id, stride
      real(c_double), intent(inout) :: values(*)
      integer(c_int), intent(out) :: is_hit
    end subroutine

    integer(c_int) function c_tabulate(closure, function, context, low, high, model, tabulation) &
      bind(c, name="kermes_tabulate")
      import
      type(c_closure), intent(in) :: closure
      type(c_funptr), value :: function
      type(c_ptr), value :: context
      real(c_double), intent(in) :: low(*), high(*)
      type(c_ptr), intent(inout) :: model
      type(c_tabulation), intent(inout) :: tabulation
    end function

    integer(c_int) function c_buffer_create(capacity, features, outputs, ranks, seed, buffer) &
      bind(c, name="kermes_buffer_create")
      import
      integer(c_int64_t), value :: capacity, seed
      integer(c_int), value :: features, outputs
      type(c_ptr), value :: ranks
      type(c_ptr), intent(inout) :: buffer
    end function

    integer(c_int) function c_buffer_samples(buffer, data) bind(c, name="kermes_buffer_samples")
      import
      type(c_ptr), value :: buffer
      type(c_data), intent(inout) :: data
    end function
  end interface
end module
