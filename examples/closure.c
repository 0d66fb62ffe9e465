/* Trains on a simulation's fields where they lie, then predicts whole fields and single cells. */
#include <kermes/kermes.h>
#include <stdio.h>
#include <stdlib.h>

enum { cells = 20000 };
static double density[cells], energy[cells], pressure[cells], predicted[cells];

static void check(kermes_status status) {
  if (status == KERMES_OK) return;
  fprintf(stderr, "%s\n", kermes_last_error());
  exit(1);
}

int main(void) {
  for (int i = 0; i < cells; ++i) {
    density[i] = 0.5 + (i % 199) / 100.0;
    energy[i] = 1 + (i % 101) / 25.0;
    pressure[i] = 0.4 * density[i] * energy[i];
  }

  kermes_array const state = {.fields = {density, energy}, .rows = cells, .columns = 2};
  kermes_data const data = {.x = state, .y = {.values = pressure, .rows = cells, .columns = 1}};
  kermes_model* model = NULL;
  check(kermes_train(&data, NULL, "num_round=100 eta=0.2", NULL, &model));
  check(kermes_save(model, "closure_c.h5", NULL));
  kermes_free(model);

  /* An XGBoost or LightGBM file loads in the same way. */
  check(kermes_load("closure_c.h5", NULL, &model));
  kermes_array const out = {.values = predicted, .rows = cells, .columns = 1};
  check(kermes_predict(model, &state, KERMES_VALUE, &out));

  /* The one-row call is safe inside the program's own threads. */
  double squared_error = 0;
  int differences = 0;
  for (int i = 0; i < cells; ++i) {
    double const row[] = {density[i], energy[i]};
    double value = 0;
    check(kermes_predict_row(model, row, 1, &value));
    squared_error += (value - pressure[i]) * (value - pressure[i]) / cells;
    differences += value != predicted[i];
  }
  printf("Mean squared error %.2g; %d cells differ between the two calls\n", squared_error, differences);

  kermes_free(model);
  check(kermes_finalize());
  return squared_error < 1e-3 && differences == 0 ? 0 : 1;
}
