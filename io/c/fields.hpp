#pragma once

#include <kermes/kermes.h>

#include <algorithm>
#include <kermes/error.hpp>
#include <kermes/features.hpp>

namespace kermes::detail {

/// A struct of the caller's, which must not use what only a later Kermes would read.
template <class Struct>
Struct const& understood(Struct const& given, char const* name) {
  if (std::any_of(std::begin(given.reserved), std::end(given.reserved), [](int64_t word) { return word != 0; }))
    fail("the reserved part of ", name, " is not 0: start the struct from zeros, or link the Kermes of its header");
  return given;
}

/// None for NULL.
std::vector<Field> fields_from(kermes_field const* fields, std::int64_t count);

/// It points into `field`.
kermes_field c_field(Field const& field);

}  // namespace kermes::detail
