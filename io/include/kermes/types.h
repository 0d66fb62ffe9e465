#ifndef KERMES_TYPES_H
#define KERMES_TYPES_H

/** @file
 * The types of the C interface. Start each struct from zeros, as an initialiser does: 0 is every member's default.
 * Later versions take their new members from `reserved`, so sizes and offsets stay as they are. */

#include <stdint.h>

typedef enum { KERMES_OK, KERMES_FAILED } kermes_status;
typedef enum { KERMES_DOUBLE, KERMES_FLOAT, KERMES_INT32, KERMES_INT64 } kermes_type;
typedef enum { KERMES_HOST, KERMES_DEVICE } kermes_memory;
typedef enum {
  KERMES_VALUE,
  KERMES_MARGIN,
  KERMES_LEAF,
  KERMES_SHAP,
  KERMES_JACOBIAN,
  KERMES_ERROR_BOUND,
  KERMES_INTERACTIONS
} kermes_kind;
typedef enum { KERMES_NO_TRANSFORM, KERMES_LOG, KERMES_ASINH } kermes_transform;
enum { KERMES_MOST_FIELDS = 128 };

typedef struct kermes_model kermes_model;
typedef struct kermes_ranks kermes_ranks;

/** The caller's numbers, read in place. Members left at 0 mean doubles on the host, one row after another. */
typedef struct {
  void const* values; /**< entry (i, j) is values[i * row_stride + j * column_stride] */
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride;
  kermes_type type;
  kermes_memory memory;
  void const* fields[KERMES_MOST_FIELDS]; /**< without `values`, entry (i, j) is fields[j][i * row_stride] */
  int64_t reserved[8];
} kermes_array;

/** A feature or an output. The trees see transform((raw - offset) / scale). */
typedef struct {
  char const *name, *unit, *note;
  kermes_transform transform;
  double offset;
  double scale; /**< 0 means 1 */
  int64_t reserved[8];
} kermes_field;

/** Rows to train on, all in one kind of memory. Only x and y are required. */
typedef struct kermes_data {
  kermes_array x;
  kermes_array y;
  kermes_array weights;
  kermes_array row_ids;
  kermes_array groups;
  kermes_array base_margins;
  int const* categorical; /**< on the host: for each feature, whether it holds category codes */
  kermes_ranks const* ranks;
  kermes_field const* features; /**< on the host: one for each column of x */
  kermes_field const* outputs;  /**< and of y */
  /** For rows in batches, in place of the arrays. It fills `rows`, which is all zeros, with arrays that hold until its
   * next call, and returns 0 unless it failed. Each batch, from 0, is asked for several times. Descriptions are the
   * first batch's, unless there are some here, with x.columns or y.columns. x.memory here says where the arrays lie. */
  int (*read_batch)(void* context, int64_t batch, struct kermes_data* rows);
  void* context;
  int64_t batches;
  int64_t reserved[13];
} kermes_data;

/** How kermes_fit_validity sets the threshold. */
typedef struct {
  double false_alarms; /**< 0 means 0.01 */
  double held_out;     /**< 0 means 0.2 */
  int64_t seed;
  int64_t reserved[8];
} kermes_validity_options;

#endif
