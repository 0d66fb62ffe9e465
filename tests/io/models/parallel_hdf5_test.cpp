#include <kermes/hdf5.hpp>
#include <kermes/io.hpp>

// All ranks store a model twice in a file that they opened through MPI, and each reads it back.
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  kermes::Model const model = kermes::load(argv[1]);
  hid_t const access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
  hid_t const file = H5Fcreate("parallel.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
  kermes::save(kermes::first_rounds(model, 1), file, "step/closure");
  kermes::save(model, file, "step/closure");
  bool const same_while_open = content_hash(kermes::load(file, "step/closure")) == content_hash(model);
  H5Fclose(file);
  H5Pclose(access);
  bool const same_later = content_hash(kermes::load("parallel.h5:/step/closure")) == content_hash(model);
  MPI_Finalize();
  return same_while_open && same_later ? 0 : 1;
}
