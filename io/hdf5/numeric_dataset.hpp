#pragma once

#include "arrays/array_file.hpp"
#include "hdf5/handle.hpp"

// Datasets of any numeric type, arrays and compounds of them. Each function needs a Session.
namespace kermes::detail::h5 {

Variable describe_dataset(hid_t dataset, std::string const& name);

/// Empty if the object has no such attribute.
std::optional<Attribute> attribute_of(hid_t object, char const* name);

/// Reads the numeric members of each element, each as the type `number`.
void read_box(hid_t dataset, std::string const& name, Box const& box, hid_t number, void* to);

}  // namespace kermes::detail::h5
