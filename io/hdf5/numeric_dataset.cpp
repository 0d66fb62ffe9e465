#include "hdf5/numeric_dataset.hpp"

#include <algorithm>

namespace kermes::detail::h5 {
namespace {

/// Large enough that reading piece by piece unpacks each compressed chunk once.
Handle with_chunk_cache() {
  constexpr std::size_t slots = 12421;
  constexpr std::size_t bytes = 128 << 20;
  Handle access(H5Pcreate(H5P_DATASET_ACCESS), "make HDF5 properties");
  check(H5Pset_chunk_cache(access, slots, bytes, 1), "size the chunk cache");
  return access;
}

}  // namespace

NumericDataset::NumericDataset(hid_t group, std::string name)
    : name_(std::move(name)), dataset_(H5Dopen2(group, name_.c_str(), with_chunk_cache()), "open dataset " + name_) {
  std::string const action = "examine dataset " + name_;
  H5T_class_t const kind = H5Tget_class(Handle(H5Dget_type(dataset_), action));
  is_float_ = kind == H5T_FLOAT;
  is_numeric_ = is_float_ || kind == H5T_INTEGER || kind == H5T_ENUM;
  Handle const space(H5Dget_space(dataset_), action);
  shape_.resize(check(H5Sget_simple_extent_ndims(space), action));
  check(H5Sget_simple_extent_dims(space, shape_.data(), nullptr), action);
  double elements = 1;
  for (hsize_t const extent : shape_) elements *= double(extent);
  if (elements > double(limits::rows_per_rank) * limits::features) fail(title(), " is past the limits on size");
  size_ = shape_.empty() ? 0 : check(H5Sget_simple_extent_npoints(space), action);
}

std::string NumericDataset::title() const {
  std::string extents;
  for (hsize_t const extent : shape_) extents += text(extents.empty() ? "" : " by ", extent);
  return text(name_, " (", shape_.empty() ? "a scalar" : extents, ")");
}

/// A stretch of the flat list is a few boxes. Each time it takes the largest box that starts at its first element.
template <class T>
std::vector<T> NumericDataset::read(Span elements) const {
  if (!is_numeric_) fail("dataset ", name_, " does not hold plain numbers");
  std::string const action = "read dataset " + name_;
  std::vector<T> values(elements.size());
  Handle const space(H5Dget_space(dataset_), action);
  for (T* to = values.data(); elements.size() > 0;) {
    std::vector<hsize_t> start(shape_.size());
    std::vector<hsize_t> count(shape_.size(), 1);
    hsize_t index = elements.begin;
    hsize_t box = 1;
    bool may_grow = true;
    for (std::size_t axis = shape_.size(); axis-- > 0;) {
      start[axis] = index % shape_[axis];
      index /= shape_[axis];
      if (may_grow) count[axis] = std::min<hsize_t>(shape_[axis] - start[axis], elements.size() / box);
      may_grow = may_grow && count[axis] == shape_[axis];
      box *= count[axis];
    }
    check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr), action);
    Handle const memory(H5Screate_simple(int(count.size()), count.data(), nullptr), action);
    check(H5Dread(dataset_, native_type<T>(), memory, space, H5P_DEFAULT, to), action);
    to += box;
    elements.begin += std::int64_t(box);
  }
  return values;
}

std::vector<double> NumericDataset::numbers(Span elements) const { return read<double>(elements); }

std::vector<std::int64_t> NumericDataset::integers(Span elements) const {
  if (!is_float_) return read<std::int64_t>(elements);
  std::vector<std::int64_t> whole;
  for (double const value : numbers(elements)) {
    if (!(std::abs(value) < 0x1p63) || value != std::trunc(value))
      fail("dataset ", name_, " holds ", value, " in row ", elements.begin + whole.size(), ", but needs whole numbers");
    whole.push_back(std::int64_t(value));
  }
  return whole;
}

bool has_dataset(hid_t group, std::string const& name) {
  hid_t const object = name.empty() ? H5I_INVALID_HID : H5Oopen(group, name.c_str(), H5P_DEFAULT);
  return object >= 0 && H5Iget_type(Handle(object, "open " + name)) == H5I_DATASET;
}

std::vector<std::string> dataset_names(hid_t group) {
  std::string const action = "list the group";
  H5G_info_t info;
  check(H5Gget_info(group, &info), action);
  std::vector<std::string> names;
  for (hsize_t i = 0; i < info.nlinks; ++i) {
    auto const get_name = [&](char* to, std::size_t room) {
      return check(H5Lget_name_by_idx(group, ".", H5_INDEX_NAME, H5_ITER_INC, i, to, room, H5P_DEFAULT), action);
    };
    std::string name(get_name(nullptr, 0), '\0');
    get_name(name.data(), name.size() + 1);
    if (has_dataset(group, name)) names.push_back(name);
  }
  return names;
}

}  // namespace kermes::detail::h5
