// Must not compile; see wrong_types.sh.
#include <kermes/dataset.hpp>
#include <kermes/forest.hpp>

using Exec = Kokkos::DefaultExecutionSpace;

void refused(Exec const& exec, kermes::Forest<Exec> const& forest) {
  Kokkos::View<float**> const x;
  Kokkos::View<float*> const y;
  kermes::predict(exec, forest, Kokkos::View<unsigned**>(), y);                  // reads
  kermes::predict(exec, forest, kermes::fields(Kokkos::View<short*>()), y);      // reads
  kermes::Dataset(exec, x, Kokkos::View<std::uint64_t*>());                      // reads
  kermes::Dataset(exec, x, y).set_weights(Kokkos::View<bool*>());                // reads
  kermes::strided_matrix(static_cast<long double const*>(nullptr), 0, 1, 1, 1);  // reads
  kermes::predict(exec, forest, x, Kokkos::View<long double*>());                // writes
  kermes::predict(exec, forest, x, Kokkos::View<int*>());                        // writes
}
