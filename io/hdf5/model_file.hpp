#pragma once

#include <kermes/model.hpp>

namespace kermes::detail {

/// Whether a save takes place, or only its checks.
enum class Writes { no, yes };

bool has_hdf5_content(std::string const& path);

Model read_hdf5(std::string const& path, std::string const& group);

/// The bytes of a file that has this valid model in that group, or with an empty name in its root.
std::string hdf5_image(Model const& model, std::string const& group);

/// The model in the root of such bytes.
Model from_hdf5_image(std::string_view image);

/// Throws unless nothing but a model would go with the file.
void require_replaceable_hdf5(std::string const& path);

/// Changes an existing file in place. `bytes` is about what the model takes.
void write_into_hdf5(Model const& model, std::string const& path, std::string const& group, std::size_t bytes,
                     Writes writes);

}  // namespace kermes::detail
