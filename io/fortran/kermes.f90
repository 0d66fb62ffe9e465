module kermes_real32
  use kermes_models
  implicit none
  integer, parameter :: wp = c_float, element_type = type_float
  include "reals.inc"
end module

module kermes_real64
  use kermes_models
  implicit none
  integer, parameter :: wp = c_double, element_type = type_double
  include "reals.inc"
end module

! Gradient-boosted trees. Arrays are rows by features, or features by rows with features_first, and are read in place.
module kermes
  use kermes_models
  use kermes_real32
  use kermes_real64
  implicit none
  private
  public :: kermes_model, kermes_array, kermes_view, kermes_fields
  public :: kermes_train, kermes_load, kermes_save, kermes_free, kermes_finalize
  public :: kermes_features, kermes_rounds, kermes_columns, kermes_predict, kermes_predict_row
  public :: kermes_value, kermes_margin, kermes_leaf, kermes_shap

  interface kermes_view
    module procedure view_int32, view_int64
  end interface

contains

  type(kermes_array) function view_int32(x, features_first, on_device) result(array)
    integer(c_int32_t), target :: x(..)
    integer, parameter :: element_type = type_int32
    include "view.inc"
  end function

  type(kermes_array) function view_int64(x, features_first, on_device) result(array)
    integer(c_int64_t), target :: x(..)
    integer, parameter :: element_type = type_int64
    include "view.inc"
  end function
end module
