#pragma once

#include <vector>

#include "hdf5/handle.hpp"

// The datasets and attributes of a model's group. T is a number that `native_type` knows, or std::string.
namespace kermes::detail::h5 {

class ColumnWriter {
 public:
  explicit ColumnWriter(hid_t group);

  /// Makes the group of a path "GROUP/NAME" on first use.
  template <class T>
  void column(std::string const& path, std::vector<T> const& values) const {
    write_dataset(path, native_type<T>(), values.size(), values.data());
  }
  void column(std::string const& path, std::vector<std::string> const& values) const;

  template <class T>
  void attribute(std::string const& name, T value) const {
    write_attribute(name, native_type<T>(), &value);
  }
  void attribute(std::string const& name, std::string const& value) const;

 private:
  void write_dataset(std::string const& path, hid_t type, hsize_t count, void const* values) const;
  void write_attribute(std::string const& name, hid_t type, void const* value) const;

  hid_t group_;
  bool writes_values_;
};

/// Trusts nothing: it opens no other file, and allocates only for values that the file really holds.
class ColumnReader {
 public:
  ColumnReader(hid_t location, std::string const& group);

  bool is_group() const { return H5Iget_type(group_) == H5I_GROUP; }
  std::vector<std::string> attributes() const;
  std::vector<std::string> members() const;
  ColumnReader member(std::string const& name) const { return {group_, name}; }

  bool has(std::string const& name) const;
  bool has_attribute(std::string const& name) const;
  std::size_t length(std::string const& path) const;

  template <class T>
  void column(std::string const& path, std::vector<T>& values) const {
    Handle const dataset = open_dataset(path, values.size());
    check(H5Dread(dataset, native_type<T>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), "read " + path);
  }
  void column(std::string const& path, std::vector<std::string>& values) const;

  template <class T>
  void attribute(std::string const& name, T& value) const {
    check(H5Aread(open_attribute(name), native_type<T>(), &value), "read " + name);
  }
  void attribute(std::string const& name, std::string& value) const;

 private:
  Handle open_dataset(std::string const& path) const;
  Handle open_dataset(std::string const& path, std::size_t length) const;
  Handle open_attribute(std::string const& name) const;

  Handle group_;
};

}  // namespace kermes::detail::h5
