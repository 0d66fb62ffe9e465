#ifndef KERMES_CLOSURES_H
#define KERMES_CLOSURES_H

/** @file
 * The C interface to closures that are learnt from the caller's physics. <kermes/kermes.h> includes it. */

#include <kermes/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kermes_surrogate kermes_surrogate;
typedef struct kermes_buffer kermes_buffer;

/** What an output must meet: an error of at most absolute + relative * |value|, and the bounds that it has. */
typedef struct {
  double absolute, relative;
  int has_min, has_max;
  double min, max;
  int64_t reserved[4];
} kermes_tolerance;

/** A closure. Only the two counts and the tolerances are required. */
typedef struct {
  int feature_count, output_count;
  kermes_tolerance const* tolerances; /**< one for each output */
  kermes_field const* features;
  kermes_field const* outputs;
  kermes_ranks const* ranks;
  int64_t seed;
  int64_t max_bytes;  /**< of a surrogate; 0 means 128 MiB */
  double audit_share; /**< of a surrogate; 0 means 0.01, and a negative one no audits */
  int leaf_degree;    /**< of a surrogate; 0 means 6 */
  int64_t max_calls;  /**< of kermes_tabulate; 0 means 200,000 */
  int64_t reserved[16];
} kermes_closure;

/** As kermes::SurrogateReport. */
typedef struct {
  int64_t hits, fallbacks, audits, failed_audits;
  double worst_audit;
  int64_t rows, leaves, bytes;
  int is_full;
  int64_t reserved[16];
} kermes_surrogate_report;

/** A closure that learns in place, on the host. This and the next four are collective. */
kermes_status kermes_surrogate_create(kermes_closure const* closure, kermes_surrogate** surrogate);
/** Goes on exactly from a checkpoint, on any ranks. `ranks` may be NULL. */
kermes_status kermes_surrogate_restore(kermes_model const* checkpoint, kermes_ranks const* ranks,
                                       kermes_surrogate** surrogate);
/** Refines the model where rows were offered. No thread may use the surrogate meanwhile. */
kermes_status kermes_surrogate_learn(kermes_surrogate* surrogate);
/** Its work so far. */
kermes_status kermes_surrogate_get_report(kermes_surrogate const* surrogate, kermes_surrogate_report* report);
/** Its whole state as a model, to save. */
kermes_status kermes_surrogate_checkpoint(kermes_surrogate const* surrogate, kermes_model** checkpoint);

/** Writes values that meet the tolerances and returns 1, or else writes nothing and returns 0. */
int kermes_surrogate_predict(kermes_surrogate const* surrogate, int64_t id, double const* row, int64_t stride,
                             double* values);
/** Gives the right values of a row that was refused. Like the last call, it takes no lock and allocates nothing. */
kermes_status kermes_surrogate_offer(kermes_surrogate const* surrogate, int64_t id, double const* row, int64_t stride,
                                     double const* values);
/** Takes NULL too. */
void kermes_surrogate_free(kermes_surrogate* surrogate);

/** Fills y, rows by outputs, from x, rows by features. NaN says that there is no value. All but 0 stops the work. */
typedef int (*kermes_function)(void* context, int64_t rows, double const* x, double* y);

/** As kermes::Tabulation. */
typedef struct {
  int64_t calls;
  int64_t unmet_count;
  double const* unmet; /**< for each box its low, then its high values; they last as long as the model */
  double unmet_share;
  int64_t reserved[16];
} kermes_tabulation;

/** Trains a smooth model of a function in the box from `low` to `high`, until the tolerances hold. Collective. */
kermes_status kermes_tabulate(kermes_closure const* closure, kermes_function function, void* context, double const* low,
                              double const* high, kermes_model** model, kermes_tabulation* tabulation);

/** Keeps at most `capacity` of the rows that all ranks offer on the host. Collective; `ranks` may be NULL. */
kermes_status kermes_buffer_create(int64_t capacity, int features, int outputs, kermes_ranks const* ranks, int64_t seed,
                                   kermes_buffer** buffer);
/** Takes no lock and allocates nothing. Different rows need different ids, over all ranks and steps. */
kermes_status kermes_buffer_offer(kermes_buffer const* buffer, int64_t id, double const* row, int64_t stride,
                                  double const* labels);
/** Collective. Sets x, y, row_ids and ranks to this rank's share, which lasts until the next such call. */
kermes_status kermes_buffer_samples(kermes_buffer* buffer, kermes_data* data);
/** Empties this rank's buffer. Call it on all ranks. */
kermes_status kermes_buffer_clear(kermes_buffer* buffer);
/** Takes NULL too. */
void kermes_buffer_free(kermes_buffer* buffer);

#ifdef __cplusplus
}
#endif
#endif
