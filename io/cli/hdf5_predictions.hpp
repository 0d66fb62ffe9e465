#pragma once

#include <kermes/model.hpp>
#include <optional>

#include "files/files.hpp"
#include "table/block.hpp"

// Predictions as one dataset: "FILE.h5:/name" in a file that keeps all else, or "FILE.h5" with only /predictions.
namespace kermes::cli {

/// Throws if they could not be written there, or if more than earlier predictions would be lost. It changes no file.
void require_hdf5_destination(std::string const& path);

struct Predictions {
  std::string kind;
  detail::Number type = detail::Number::float32;
  std::int64_t columns = 0;
  // The values, row by row. Where they are many, the earlier ones wait in a temporary file beside the destination.
  std::optional<detail::AtomicFile> earlier;
  std::size_t earlier_bytes = 0;
  std::string bytes;
  std::string unit;
  std::vector<std::string> classes;  // what the values number, if anything
};

void append(Predictions& predictions, std::string const& bytes, std::string const& path);

void write_hdf5(Predictions const& predictions, std::string const& path);

}  // namespace kermes::cli
