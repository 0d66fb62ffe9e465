/* Ranks that each train on a share of the rows get the model that one process gets from all. */
#include <kermes/kermes.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { rows = 600 };
static double x[rows][2], y[rows];

static void require(int holds, char const* what) {
  if (holds) return;
  fprintf(stderr, "failed: %s (%s)\n", what, kermes_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static kermes_status train(int first, int count, kermes_ranks const* ranks, char const* parameters,
                           kermes_model** model) {
  kermes_data const data = {.x = {.values = x[first], .rows = count, .columns = 2},
                            .y = {.values = y + first, .rows = count, .columns = 1},
                            .ranks = ranks};
  return kermes_train(&data, NULL, parameters, NULL, model);
}

int main(int argc, char** argv) {
  int rank = 0, size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int i = 0; i < rows; ++i) {
    x[i][0] = i;
    x[i][1] = i % 7;
    y[i] = x[i][0] * x[i][1];
  }

  kermes_ranks* ranks = NULL;
  kermes_model *alone = NULL, *together = NULL, *loaded = NULL;
  int const share = rows / size;
  require(kermes_ranks_from_mpi(MPI_COMM_WORLD, &ranks) == KERMES_OK, "making ranks");
  require(train(0, share * size, NULL, "", &alone) == KERMES_OK, "training alone");
  require(train(rank * share, share, ranks, "", &together) == KERMES_OK, "training together");
  require(kermes_save(together, "ranks.h5", ranks) == KERMES_OK, "saving");
  require(kermes_load(rank == 0 ? "ranks.h5" : "unread", ranks, &loaded) == KERMES_OK, "loading on rank 0");
  for (int i = 0; i < rows; ++i) {
    double expected = 0, found = 1;
    kermes_predict_row(alone, x[i], 1, &expected);
    kermes_predict_row(loaded, x[i], 1, &found);
    require(found == expected, "equal predictions");
  }

  require(kermes_save(together, "absent/ranks.h5", ranks) == KERMES_FAILED, "an unwritable path");
  require(strstr(kermes_last_error(), "absent/ranks.h5") != NULL, "rank 0's message on all");
  require(train(0, share, ranks, rank == 1 ? "etta=1" : "", &together) == KERMES_FAILED, "a bad parameter on one rank");
  require(strstr(kermes_last_error(), "etta") != NULL, "rank 1's message on all");

  kermes_free(alone);
  kermes_free(together);
  kermes_free(loaded);
  kermes_ranks_free(ranks);
  MPI_Finalize();
  return 0;
}
