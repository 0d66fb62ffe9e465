#include <kermes/kermes.hpp>

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Kokkos::DefaultHostExecutionSpace const exec;
  Kokkos::View<float*, Kokkos::HostSpace> const x("x", 4), y("y", 4);
  x(2) = x(3) = 1;
  y(2) = y(3) = 8;
  kermes::save(kermes::train(exec, kermes::Dataset(exec, x, y), {{"eta", "1"}, {"lambda", "0"}}), "model.h5");
  kermes::Forest const forest(exec, kermes::load("model.h5"));
  return forest.predictor()(&x(3)) == 8 ? 0 : 1;
}
