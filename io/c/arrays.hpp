#pragma once

#include <kermes/kermes.h>

#include <kermes/matrix.hpp>

namespace kermes::detail {

/// Absent if the array has neither values nor fields. `memory` is where the call's x lies; `name` is for errors.
Matrix matrix_from(kermes_array const& array, char const* name, kermes_memory memory);

Output output_from(kermes_array const& array, kermes_memory memory);

}  // namespace kermes::detail
