module kermes_real32
  use kermes_rows
  use kermes_training
  use kermes_views
  implicit none
  integer, parameter :: wp = c_float
  include "reals.inc"
end module

module kermes_real64
  use kermes_rows
  use kermes_training
  use kermes_views
  implicit none
  integer, parameter :: wp = c_double
  include "reals.inc"
end module

! Gradient-boosted trees. Arrays are rows by features, or features by rows with features_first, and are read in place.
module kermes
  use kermes_buffers
  use kermes_rows
  use kermes_surrogates
  use kermes_training
  use kermes_views
  use kermes_real32
  use kermes_real64
  implicit none
  private
  public :: kermes_model, kermes_array, kermes_view, kermes_pointer_view, kermes_fields
  public :: kermes_field, kermes_no_transform, kermes_log, kermes_asinh, kermes_bind, kermes_describe
  public :: kermes_train, kermes_refit, kermes_evaluate, kermes_load, kermes_save, kermes_free, kermes_finalize
  public :: kermes_features, kermes_rounds, kermes_columns, kermes_is_smooth, kermes_has_validity
  public :: kermes_predict, kermes_predict_row, kermes_invert_row, kermes_fit_validity, kermes_check, kermes_check_row
  public :: kermes_value, kermes_margin, kermes_leaf, kermes_shap, kermes_jacobian, kermes_error_bound
  public :: kermes_interactions, kermes_batch, kermes_batch_reader
  public :: kermes_tolerance, kermes_tabulate, kermes_tabulation, kermes_function
  public :: kermes_surrogate, kermes_create, kermes_offer, kermes_learn, kermes_checkpoint, kermes_restore
  public :: kermes_surrogate_report, kermes_get_report, kermes_buffer, kermes_samples, kermes_clear
end module
