#pragma once

#include <map>

#include "hdf5/handle.hpp"
#include "io/table/reading.hpp"

namespace kermes::testing_tables {

// nvcc garbles HDF5's type macros inside braces, so they are assigned first.
inline hid_t little_endian_double() { return H5T_IEEE_F64LE; }

struct Stored {
  std::string name;
  std::vector<hsize_t> shape;
  std::vector<double> values;  // none: the dataset is declared but never written
  hid_t type = little_endian_double();
  std::map<std::string, std::vector<double>> numbers = {};  // attributes
  std::map<std::string, std::string> texts = {};
};

/// The bytes of an HDF5 file. Every dataset is chunked and compressed. `more` is given the file open.
std::string file_with(std::vector<Stored> const& datasets, std::function<void(hid_t)> const& more = {});

}  // namespace kermes::testing_tables
