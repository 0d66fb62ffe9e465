#pragma once

#include <kermes/model.hpp>
#include <set>

#include "hdf5/handle.hpp"

// A model as the content of one open group.
namespace kermes::detail {

constexpr char const* version_attribute = "kermes_format";

void write_model(Model const& model, hid_t group);
Model read_model(hid_t location, std::string const& group);

/// All that a model's group can hold.
struct ModelNames {
  std::set<std::string> attributes;
  std::set<std::string> objects;  // datasets and their groups, by relative path
};
ModelNames const& model_names();

}  // namespace kermes::detail
