#pragma once

#include <vector>

#include "hdf5/handle.hpp"
#include "table/block.hpp"

namespace kermes::detail::h5 {

/// A dataset of any numeric type and rank, read as one flat list in its stored order.
class NumericDataset {
 public:
  NumericDataset(hid_t group, std::string name);

  std::string const& name() const { return name_; }
  bool is_numeric() const { return is_numeric_; }
  std::vector<hsize_t> const& shape() const { return shape_; }
  std::int64_t size() const { return size_; }
  /// For messages: "x (100 by 3)".
  std::string title() const;

  std::vector<double> numbers(Span elements) const;
  /// Throws if one is not a whole number.
  std::vector<std::int64_t> integers(Span elements) const;

 private:
  template <class T>
  std::vector<T> read(Span elements) const;

  std::string name_;
  Handle dataset_;
  std::vector<hsize_t> shape_;
  std::int64_t size_ = 0;
  bool is_numeric_ = false;
  bool is_float_ = false;
};

/// Also for a path through groups.
bool has_dataset(hid_t group, std::string const& name);

/// The names of a group's own datasets, in the order of their bytes.
std::vector<std::string> dataset_names(hid_t group);

}  // namespace kermes::detail::h5
