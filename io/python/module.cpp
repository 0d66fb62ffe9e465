#include "python/bindings.hpp"

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): nanobind's signature
  using namespace kermes::python;
  nb::exception<kermes::Error> const error(module, "Error", PyExc_ValueError);
  module.attr("version") =
      kermes::detail::text(KERMES_VERSION_MAJOR, '.', KERMES_VERSION_MINOR, '.', KERMES_VERSION_PATCH);
  // Daemon threads and notebooks keep objects past the interpreter's end, which is no leak.
  nb::set_leak_warnings(false);
  bind_ranks(module);
  bind_arrays(module);
  bind_models(module);
  bind_imports(module);
  bind_names(module);
  bind_jobs(module);
}
