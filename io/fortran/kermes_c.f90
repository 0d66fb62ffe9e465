! The declarations of kermes.h. Programs use the module kermes.
module kermes_c
  use, intrinsic :: iso_c_binding
  implicit none

  enum, bind(c)
    enumerator :: type_double = 0, type_float, type_int32, type_int64
    enumerator :: kermes_value = 0, kermes_margin, kermes_leaf, kermes_shap
  end enum
  integer, parameter :: most_fields = 128

  type, bind(c) :: kermes_array
    type(c_ptr) :: values = c_null_ptr
    integer(c_int64_t) :: rows = 0, columns = 0, row_stride = 0, column_stride = 0
    integer(c_int) :: type = type_double, memory = 0
    type(c_ptr) :: fields(most_fields) = c_null_ptr
  end type

  type, bind(c) :: c_data
    type(kermes_array) :: x, y, weights, row_ids, groups, base_margins
    type(c_ptr) :: categorical = c_null_ptr, ranks = c_null_ptr
  end type

  interface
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

    subroutine c_free(model) bind(c, name="kermes_free")
      import
      type(c_ptr), value :: model
    end subroutine

    pure integer(c_int) function c_features(model) bind(c, name="kermes_features")
      import
      type(c_ptr), value :: model
    end function

    pure integer(c_int) function c_rounds(model) bind(c, name="kermes_rounds")
      import
      type(c_ptr), value :: model
    end function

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

    integer(c_int) function c_predict_row(model, row, stride, values) bind(c, name="kermes_predict_row")
      import
      type(c_ptr), value :: model, row, values
      integer(c_int64_t), value :: stride
    end function

    integer(c_int) function c_predict_row_float(model, row, stride, values) bind(c, name="kermes_predict_row_float")
      import
      type(c_ptr), value :: model, row, values
      integer(c_int64_t), value :: stride
    end function

    integer(c_int) function c_predict_row_jacobian(model, row, stride, values, jacobian) &
      bind(c, name="kermes_predict_row_jacobian")
      import
      type(c_ptr), value :: model, row, values, jacobian
      integer(c_int64_t), value :: stride
    end function

    integer(c_int) function c_ranks_from_fortran(communicator, ranks) bind(c, name="kermes_ranks_from_fortran")
      import
      integer(c_int), value :: communicator
      type(c_ptr), intent(inout) :: ranks
    end function

    subroutine c_ranks_free(ranks) bind(c, name="kermes_ranks_free")
      import
      type(c_ptr), value :: ranks
    end subroutine

    integer(c_int) function c_finalize() bind(c, name="kermes_finalize")
      import
    end function
  end interface
end module
