! The declarations of kermes.h. Programs use the module kermes.
module kermes_c
  use, intrinsic :: iso_c_binding
  implicit none

  enum, bind(c)
    enumerator :: type_double = 0, type_float, type_int32, type_int64
    enumerator :: kermes_value = 0, kermes_margin, kermes_leaf, kermes_shap, kermes_jacobian, kermes_error_bound
    enumerator :: kermes_interactions
    enumerator :: kermes_no_transform = 0, kermes_log, kermes_asinh
  end enum
  integer, parameter :: most_fields = 128

  type, bind(c) :: kermes_array
    type(c_ptr) :: values = c_null_ptr
    integer(c_int64_t) :: rows = 0, columns = 0, row_stride = 0, column_stride = 0
    integer(c_int) :: type = type_double, memory = 0
    type(c_ptr) :: fields(most_fields) = c_null_ptr
    integer(c_int64_t) :: reserved(8) = 0
  end type

  type, bind(c) :: c_field
    type(c_ptr) :: name = c_null_ptr, unit = c_null_ptr, note = c_null_ptr
    integer(c_int) :: transform = kermes_no_transform
    real(c_double) :: offset = 0, scale = 1
    integer(c_int64_t) :: reserved(8) = 0
  end type

  type, bind(c) :: c_data
    type(kermes_array) :: x = kermes_array(), y = kermes_array(), weights = kermes_array()
    type(kermes_array) :: row_ids = kermes_array(), groups = kermes_array(), base_margins = kermes_array()
    type(c_ptr) :: categorical = c_null_ptr, ranks = c_null_ptr, features = c_null_ptr, outputs = c_null_ptr
    type(c_funptr) :: read_batch = c_null_funptr
    type(c_ptr) :: context = c_null_ptr
    integer(c_int64_t) :: batches = 0, reserved(13) = 0
  end type

  type, bind(c) :: c_validity_options
    real(c_double) :: false_alarms = 0, held_out = 0
    integer(c_int64_t) :: seed = 0, reserved(8) = 0
  end type

  interface c_predict_row
    pure subroutine c_predict_doubles(model, row, stride, values, jacobian, hessians, bounds) &
      bind(c, name="kermes_fortran_predict")
      import
      type(c_ptr), value :: model, row
      integer(c_int64_t), value :: stride
      real(c_double), intent(out) :: values(*)
      real(c_double), intent(out), optional :: jacobian(1, *), hessians(1, 1, *), bounds(*)
    end subroutine

    pure subroutine c_predict_floats(model, row, stride, values, jacobian, hessians, bounds) &
      bind(c, name="kermes_fortran_predict_float")
      import
      type(c_ptr), value :: model, row
      integer(c_int64_t), value :: stride
      real(c_float), intent(out) :: values(*)
      real(c_float), intent(out), optional :: jacobian(1, *), hessians(1, 1, *), bounds(*)
    end subroutine
  end interface

  interface
    pure integer(c_int) function c_features(model) bind(c, name="kermes_features")
      import
      type(c_ptr), value :: model
    end function

    pure integer(c_int) function c_rounds(model) bind(c, name="kermes_rounds")
      import
      type(c_ptr), value :: model
    end function

    pure integer(c_int) function c_is_smooth(model) bind(c, name="kermes_is_smooth")
      import
      type(c_ptr), value :: model
    end function

    pure integer(c_int) function c_has_validity(model) bind(c, name="kermes_has_validity")
      import
      type(c_ptr), value :: model
    end function

    integer(c_int) function c_get_feature(model, number, field) bind(c, name="kermes_get_feature")
      import
      type(c_ptr), value :: model
      integer(c_int), value :: number
      type(c_field), intent(inout) :: field
    end function

    integer(c_int) function c_get_output(model, number, field) bind(c, name="kermes_get_output")
      import
      type(c_ptr), value :: model
      integer(c_int), value :: number
      type(c_field), intent(inout) :: field
    end function

    subroutine c_free(object) bind(c, name="kermes_free")
      import
      type(c_ptr), value :: object
    end subroutine

    subroutine c_ranks_free(object) bind(c, name="kermes_ranks_free")
      import
      type(c_ptr), value :: object
    end subroutine

    type(c_ptr) function c_last_error() bind(c, name="kermes_last_error")
      import
    end function

    integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function

    integer(c_int) function c_train(data, validation, parameters, from, model) bind(c, name="kermes_train")
      import
      type(c_data), intent(in) :: data
      type(c_ptr), value :: validation, from
      character(kind=c_char), intent(in) :: parameters(*)
      type(c_ptr), intent(inout) :: model
    end function

    integer(c_int) function c_load(path, ranks, model) bind(c, name="kermes_load")
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), value :: ranks
      type(c_ptr), intent(inout) :: model
    end function

    integer(c_int) function c_save(model, path, ranks) bind(c, name="kermes_save")
      import
      type(c_ptr), value :: model, ranks
      character(kind=c_char), intent(in) :: path(*)
    end function

    integer(c_int) function c_load_group(location, name, model) bind(c, name="kermes_load_group")
      import
      integer(c_int64_t), value :: location
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(inout) :: model
    end function

    integer(c_int) function c_save_group(model, location, name) bind(c, name="kermes_save_group")
      import
      type(c_ptr), value :: model
      integer(c_int64_t), value :: location
      character(kind=c_char), intent(in) :: name(*)
    end function

    type(c_ptr) function c_take_ticket() bind(c, name="kermes_fortran_take_ticket")
      import
    end function

    subroutine c_return_ticket(ticket) bind(c, name="kermes_fortran_return_ticket")
      import
      integer(c_int64_t), intent(inout) :: ticket
    end subroutine

    pure integer(c_int64_t) function c_columns(model, kind) bind(c, name="kermes_columns")
      import
      type(c_ptr), value :: model
      integer(c_int), value :: kind
    end function

    integer(c_int) function c_predict(model, x, kind, out) bind(c, name="kermes_predict")
      import
      type(c_ptr), value :: model
      type(kermes_array), intent(in) :: x
      integer(c_int), value :: kind
      type(kermes_array) :: out
    end function

    integer(c_int) function c_check(model, x, out) bind(c, name="kermes_check")
      import
      type(c_ptr), value :: model
      type(kermes_array), intent(in) :: x
      type(kermes_array) :: out
    end function

    pure subroutine c_invert_row(model, row, stride, feature, output, target, low, high, found) &
      bind(c, name="kermes_fortran_invert")
      import
      type(c_ptr), value :: model, row
      integer(c_int64_t), value :: stride
      integer(c_int), value :: feature, output
      real(c_double), value :: target, low, high
      real(c_double), intent(out) :: found
    end subroutine

    pure subroutine c_check_row(model, row, stride, is_accepted, score) bind(c, name="kermes_fortran_check")
      import
      type(c_ptr), value :: model, row
      integer(c_int64_t), value :: stride
      integer(c_int), intent(out) :: is_accepted
      real(c_double), intent(out), optional :: score
    end subroutine

    integer(c_int) function c_bind(from, fields, count, model) bind(c, name="kermes_bind")
      import
      type(c_ptr), value :: from, fields
      integer(c_int), value :: count
      type(c_ptr), intent(inout) :: model
    end function

    integer(c_int) function c_refit(from, data, decay, parameters, model) bind(c, name="kermes_refit")
      import
      type(c_ptr), value :: from
      type(c_data), intent(in) :: data
      real(c_double), value :: decay
      character(kind=c_char), intent(in) :: parameters(*)
      type(c_ptr), intent(inout) :: model
    end function

    integer(c_int) function c_evaluate(model, data, metric, score) bind(c, name="kermes_evaluate")
      import
      type(c_ptr), value :: model
      type(c_data), intent(in) :: data
      character(kind=c_char), intent(in) :: metric(*)
      real(c_double), intent(out) :: score
    end function

    integer(c_int) function c_fit_validity(from, data, options, model) bind(c, name="kermes_fit_validity")
      import
      type(c_ptr), value :: from
      type(c_data), intent(in) :: data
      type(c_validity_options), intent(in) :: options
      type(c_ptr), intent(inout) :: model
    end function

    integer(c_int) function c_ranks_from_fortran(communicator, ranks) bind(c, name="kermes_ranks_from_fortran")
      import
      integer(c_int), value :: communicator
      type(c_ptr), intent(inout) :: ranks
    end function

    integer(c_int) function c_finalize() bind(c, name="kermes_finalize")
      import
    end function
  end interface
end module
