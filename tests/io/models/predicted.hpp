#pragma once

#include <kermes/forest.hpp>

#include "io/models/support.hpp"

namespace kermes::model_tests {

using Exec = Kokkos::DefaultExecutionSpace;
using Numbers = std::vector<double>;

/// In batch; for values it also expects the same inside a kernel.
Numbers predicted(Model const& model, Numbers const& rows, Kind kind = Kind::value);

inline Numbers predicted(std::string const& file_content, Numbers const& rows, Kind kind = Kind::value) {
  return predicted(load_bytes(file_content), rows, kind);
}

}  // namespace kermes::model_tests
