#pragma once

#include <kermes/model.hpp>

#include "table/block.hpp"

// Predictions as one dataset: "FILE.h5:/name" in a file that keeps all else, or "FILE.h5" with only /predictions.
namespace kermes::cli {

/// Throws if they could not be written there, or if more than earlier predictions would be lost. It changes no file.
void require_hdf5_destination(std::string const& path);

struct Predictions {
  std::string kind;
  detail::Number type = detail::Number::float32;
  std::int64_t columns = 0;
  std::string bytes;  // row by row
  std::string unit;
  std::vector<std::string> classes;  // what the values number, if anything
};

void write_hdf5(Predictions const& predictions, std::string const& path);

}  // namespace kermes::cli
