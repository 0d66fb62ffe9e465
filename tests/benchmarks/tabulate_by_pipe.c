/* Tabulates the log of a function of two inputs that tabulating.py evaluates, through standard input and output.
 * It writes a count and that many points, and reads their values. After a count of 0 it predicts the points that it
 * reads. usage: tabulate_by_pipe LOW HIGH LOW HIGH TOLERANCE MAX_CALLS */
#include <kermes/kermes.h>
#include <stdio.h>
#include <stdlib.h>

static int ask(void* unused, int64_t rows, double const* x, double* y) {
  (void)unused;
  fwrite(&rows, sizeof rows, 1, stdout);
  fwrite(x, 2 * sizeof *x, rows, stdout);
  return fflush(stdout) || fread(y, sizeof *y, rows, stdin) != (size_t)rows;
}

int main(int argc, char** argv) {
  if (argc != 7) return 2;
  double const low[] = {atof(argv[1]), atof(argv[3])}, high[] = {atof(argv[2]), atof(argv[4])};
  kermes_tolerance const tolerance = {.relative = atof(argv[5])};
  kermes_field const output = {.transform = KERMES_LOG};
  kermes_closure const closure = {
      .feature_count = 2, .output_count = 1, .tolerances = &tolerance, .outputs = &output, .max_calls = atoi(argv[6])};
  kermes_model* model = NULL;
  kermes_tabulation made;
  if (kermes_tabulate(&closure, ask, NULL, low, high, &model, &made) != KERMES_OK) {
    fprintf(stderr, "%s\n", kermes_last_error());
    return 1;
  }
  double row[2] = {0}, value = 0;
  ask(NULL, 0, row, &value);
  fwrite(&made.unmet_share, sizeof made.unmet_share, 1, stdout);
  while (fread(row, sizeof row, 1, stdin) == 1) {
    kermes_predict_row(model, row, 1, &value);
    fwrite(&value, sizeof value, 1, stdout);
  }
  kermes_free(model);
  return 0;
}
