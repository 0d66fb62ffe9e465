#ifndef KERMES_KERMES_H
#define KERMES_KERMES_H

/* The C interface. A function that returns a kermes_status changes none of its results when it fails. */

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { KERMES_OK, KERMES_FAILED } kermes_status;
typedef enum { KERMES_DOUBLE, KERMES_FLOAT, KERMES_INT32, KERMES_INT64 } kermes_type;
typedef enum { KERMES_HOST, KERMES_DEVICE } kermes_memory;
typedef enum { KERMES_VALUE, KERMES_MARGIN, KERMES_LEAF, KERMES_SHAP } kermes_kind;
enum { KERMES_MOST_FIELDS = 128 };

typedef struct kermes_model kermes_model;
typedef struct kermes_ranks kermes_ranks;

/* The caller's numbers, read in place. Members left at 0 mean doubles on the host, one row after another. */
typedef struct {
  void const* values; /* entry (i, j) is values[i * row_stride + j * column_stride] */
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride;
  kermes_type type;
  kermes_memory memory;
  void const* fields[KERMES_MOST_FIELDS]; /* without `values`, entry (i, j) is fields[j][i * row_stride] */
} kermes_array;

/* Rows to train on, all in one kind of memory. Only x and y are required. */
typedef struct {
  kermes_array x;
  kermes_array y;
  kermes_array weights;
  kermes_array row_ids;
  kermes_array groups;
  kermes_array base_margins;
  int const* categorical; /* on the host: for each feature, whether it holds category codes */
  kermes_ranks const* ranks;
} kermes_data;

/* Why this thread's last failed call failed. */
char const* kermes_last_error(void);

/* `parameters` is such as "num_round=100 eta=0.1". `validation`, and `from` to go on from, may be NULL. */
kermes_status kermes_train(kermes_data const* data, kermes_data const* validation, char const* parameters,
                           kermes_model const* from, kermes_model** model);

/* With `ranks`, which may be NULL, rank 0 reads or writes for all. */
kermes_status kermes_load(char const* path, kermes_ranks const* ranks, kermes_model** model);
kermes_status kermes_save(kermes_model const* model, char const* path, kermes_ranks const* ranks);

/* The group `name` below an open HDF5 file or group, given by its hid_t. */
kermes_status kermes_load_group(int64_t location, char const* name, kermes_model** model);
kermes_status kermes_save_group(kermes_model const* model, int64_t location, char const* name);

void kermes_free(kermes_model* model);

/* Each is 0 for a NULL model. */
int kermes_features(kermes_model const* model);
int kermes_rounds(kermes_model const* model);
int64_t kermes_columns(kermes_model const* model, kermes_kind kind);

/* Fills out->values, rows by kermes_columns(model, kind), and returns when that is done. */
kermes_status kermes_predict(kermes_model const* model, kermes_array const* x, kermes_kind kind,
                             kermes_array const* out);

/* One row on the host, with feature j at row[j * stride]. These take no lock, allocate nothing and need no Kokkos. */
kermes_status kermes_predict_row(kermes_model const* model, double const* row, int64_t stride, double* values);
kermes_status kermes_predict_row_float(kermes_model const* model, float const* row, int64_t stride, float* values);
/* Also puts the derivative of value k with respect to feature j at jacobian[k * features + j]. */
kermes_status kermes_predict_row_jacobian(kermes_model const* model, double const* row, int64_t stride, double* values,
                                          double* jacobian);

/* The ranks of an MPI communicator, each with some of the rows. Both forms are collective, and duplicate it. */
kermes_status kermes_ranks_from_fortran(int communicator, kermes_ranks** ranks);
#define kermes_ranks_from_mpi(communicator, ranks) kermes_ranks_from_fortran(MPI_Comm_c2f(communicator), ranks)
void kermes_ranks_free(kermes_ranks* ranks);

/* kermes_train and kermes_predict start Kokkos unless the host has. This stops it if they did, as does exit. */
kermes_status kermes_finalize(void);

#ifdef __cplusplus
}
#endif
#endif
