#ifndef KERMES_KERMES_H
#define KERMES_KERMES_H

/** @file
 * The C interface. A function that returns a kermes_status changes none of its results when it fails. */

#include <kermes/closures.h>
#include <kermes/types.h>
#include <kermes/version.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Why this thread's last failed call failed. */
char const* kermes_last_error(void);

/** Trains. `parameters` is such as "num_round=100 eta=0.1". `validation`, and `from` to go on from, may be NULL. */
kermes_status kermes_train(kermes_data const* data, kermes_data const* validation, char const* parameters,
                           kermes_model const* from, kermes_model** model);

/** Moves a boosted model's leaves towards new rows, as kermes::refit. `parameters` may give an imported model's eta. */
kermes_status kermes_refit(kermes_model const* from, kermes_data const* data, double decay, char const* parameters,
                           kermes_model** model);
/** One metric, such as "rmse" or "max_error:pressure", or with NULL the objective's own. */
kermes_status kermes_evaluate(kermes_model const* model, kermes_data const* data, char const* metric, double* score);
/** The model with a check of where the rows of `data` lie, which need no y. `options` may be NULL. */
kermes_status kermes_fit_validity(kermes_model const* from, kermes_data const* data,
                                  kermes_validity_options const* options, kermes_model** model);

/** The model for rows whose fields come in this order, checked by name and unit. It predicts, checks and is scored;
 * to save or train on, use the original. */
kermes_status kermes_bind(kermes_model const* from, kermes_field const* fields, int count, kermes_model** model);

/** Reads a model. With `ranks`, which may be NULL, rank 0 reads or writes for all. */
kermes_status kermes_load(char const* path, kermes_ranks const* ranks, kermes_model** model);
/** Writes a model, as kermes::save does. */
kermes_status kermes_save(kermes_model const* model, char const* path, kermes_ranks const* ranks);

/** Reads the group `name` below an open HDF5 file or group, given by its hid_t. */
kermes_status kermes_load_group(int64_t location, char const* name, kermes_model** model);
/** Writes such a group. */
kermes_status kermes_save_group(kermes_model const* model, int64_t location, char const* name);

/** Takes NULL too. */
void kermes_free(kermes_model* model);

/** The length of a row. This and the next two are 0 for a NULL model. */
int kermes_features(kermes_model const* model);
/** Its rounds of boosting. */
int kermes_rounds(kermes_model const* model);
/** The columns that kermes_predict writes. */
int64_t kermes_columns(kermes_model const* model, kermes_kind kind);

/** Whether it was trained with booster=smooth. */
int kermes_is_smooth(kermes_model const* model);
/** Whether it has a validity check. */
int kermes_has_validity(kermes_model const* model);
/** Describes a feature, counted from 0. The texts last as long as the model. */
kermes_status kermes_get_feature(kermes_model const* model, int feature, kermes_field* field);
/** The same for an output. */
kermes_status kermes_get_output(kermes_model const* model, int output, kermes_field* field);

/** Fills out->values, rows by kermes_columns(model, kind), and returns when that is done. */
kermes_status kermes_predict(kermes_model const* model, kermes_array const* x, kermes_kind kind,
                             kermes_array const* out);

/** Fills two columns: 1 where the validity check accepts the row, else 0; and the row's score. */
kermes_status kermes_check(kermes_model const* model, kermes_array const* x, kermes_array const* out);

/** One row on the host, with feature j at row[j * stride]. These take no lock, allocate nothing and need no Kokkos. */
kermes_status kermes_predict_row(kermes_model const* model, double const* row, int64_t stride, double* values);
/** The same in single precision. */
kermes_status kermes_predict_row_float(kermes_model const* model, float const* row, int64_t stride, float* values);
/** Also puts the derivative of value k with respect to feature j at jacobian[k * features + j]. */
kermes_status kermes_predict_row_jacobian(kermes_model const* model, double const* row, int64_t stride, double* values,
                                          double* jacobian);
/** Of a smooth model: also the second derivatives, at hessians[(k * features + i) * features + j]. */
kermes_status kermes_predict_row_hessian(kermes_model const* model, double const* row, int64_t stride, double* values,
                                         double* jacobian, double* hessians);
/** Of a smooth model: the values, and a bound of each one's error. */
kermes_status kermes_predict_row_error(kermes_model const* model, double const* row, int64_t stride, double* values,
                                       double* bounds);
/** Of a smooth model: the feature's value from `low` to `high` at which the output is `target`, or NaN. */
kermes_status kermes_invert_row(kermes_model const* model, double const* row, int64_t stride, int feature, int output,
                                double target, double low, double high, double* found);
/** Whether the validity check accepts the row. `score` may be NULL. */
kermes_status kermes_check_row(kermes_model const* model, double const* row, int64_t stride, int* is_accepted,
                               double* score);

/** The ranks of an MPI communicator, each with some of the rows. Both forms are collective, and duplicate it. */
kermes_status kermes_ranks_from_fortran(int communicator, kermes_ranks** ranks);
/** The same from an MPI_Comm. */
#define kermes_ranks_from_mpi(communicator, ranks) kermes_ranks_from_fortran(MPI_Comm_c2f(communicator), ranks)
/** Takes NULL too. */
void kermes_ranks_free(kermes_ranks* ranks);

/** The calls that run kernels start Kokkos unless the host has. This stops it if they did, as does exit. */
kermes_status kermes_finalize(void);

#ifdef __cplusplus
}
#endif
#endif
