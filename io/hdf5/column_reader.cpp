#include <kermes/error.hpp>

#include "hdf5/columns.hpp"

namespace kermes::detail::h5 {
namespace {

constexpr char const* one_file = "; a model must lie wholly in one file";

herr_t refuse_link(char const*, char const*, char const*, char const*, unsigned*, hid_t, void* was_asked) {
  *static_cast<bool*>(was_asked) = true;
  return -1;
}

Handle open_in_this_file(hid_t location, std::string const& path) {
  std::string const action = "open " + path;
  bool leaves_the_file = false;
  Handle const access(H5Pcreate(H5P_LINK_ACCESS), action);
  check(H5Pset_elink_cb(access, refuse_link, &leaves_the_file), action);
  hid_t const object = H5Oopen(location, path.c_str(), access);
  if (leaves_the_file) fail(path, " is a link to another file", one_file);
  return {object, action};
}

/// How many bytes of values a stored byte can stand for. Filters of other kinds would make HDF5 load a plug-in.
double max_expansion(hid_t creation, std::string const& path) {
  constexpr double of_deflate = 1032;
  double expansion = 1;
  for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
    H5Z_filter_t const filter = H5Pget_filter2(creation, i, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
    if (filter == H5Z_FILTER_DEFLATE)
      expansion = of_deflate;
    else if (filter != H5Z_FILTER_SHUFFLE && filter != H5Z_FILTER_FLETCHER32)
      fail(path, " uses HDF5 filter ", filter, "; remove it with h5repack -f NONE");
  }
  return expansion;
}

hsize_t file_size(hid_t object) {
  hsize_t size = 0;
  check(H5Fget_filesize(Handle(H5Iget_file_id(object), "find the file"), &size), "find the file's size");
  return size;
}

std::size_t points(hid_t dataset) {
  Handle const space(H5Dget_space(dataset), "read a shape");
  return check(H5Sget_simple_extent_npoints(space), "read a shape");
}

std::size_t string_width(hid_t type, std::string const& path) {
  if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0)
    fail(path, " must hold strings of fixed length (NumPy's type S)");
  return H5Tget_size(type);
}

std::string unpadded(std::string_view value) { return std::string(value.substr(0, value.find_last_not_of('\0') + 1)); }

template <class Info>
herr_t note_name(hid_t /*object*/, char const* name, Info const* /*info*/, void* names) try {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
} catch (std::bad_alloc const&) {
  return -1;
}

}  // namespace

ColumnReader::ColumnReader(hid_t location, std::string const& group) : group_(open_in_this_file(location, group)) {}

std::vector<std::string> ColumnReader::attributes() const {
  std::vector<std::string> names;
  check(H5Aiterate2(group_, H5_INDEX_NAME, H5_ITER_INC, nullptr, note_name, &names), "list attributes");
  return names;
}

std::vector<std::string> ColumnReader::members() const {
  std::vector<std::string> names;
  if (is_group()) check(H5Literate(group_, H5_INDEX_NAME, H5_ITER_INC, nullptr, note_name, &names), "list a group");
  return names;
}

bool ColumnReader::has(std::string const& name) const {
  return check(H5Lexists(group_, name.c_str(), H5P_DEFAULT), "look for " + name) > 0;
}

bool ColumnReader::has_attribute(std::string const& name) const {
  return check(H5Aexists(group_, name.c_str()), "look for " + name) > 0;
}

std::size_t ColumnReader::length(std::string const& path) const { return points(open_dataset(path)); }

void ColumnReader::column(std::string const& path, std::vector<std::string>& values) const {
  Handle const dataset = open_dataset(path, values.size());
  Handle const type(H5Dget_type(dataset), "read " + path);
  std::size_t const width = string_width(type, path);
  std::string padded(width * values.size(), '\0');
  check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, padded.data()), "read " + path);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = unpadded({&padded[i * width], width});
}

void ColumnReader::attribute(std::string const& name, std::string& value) const {
  Handle const attribute = open_attribute(name);
  Handle const type(H5Aget_type(attribute), "read " + name);
  std::size_t const width = string_width(type, name);
  if (width > file_size(group_)) fail(name, " declares ", width, " bytes, which the file does not hold");
  std::string padded(width, '\0');
  check(H5Aread(attribute, type, padded.data()), "read " + name);
  value = unpadded(padded);
}

Handle ColumnReader::open_dataset(std::string const& path) const {
  std::string const action = "read " + path;
  Handle dataset = open_in_this_file(group_, path);
  Handle const creation(H5Dget_create_plist(dataset), action);
  // This comes first, since asking a virtual dataset for its shape opens its sources.
  if (H5Pget_layout(creation) == H5D_VIRTUAL) fail(path, " is a virtual dataset", one_file);
  if (H5Pget_external_count(creation) != 0) fail(path, " has external storage", one_file);

  Handle const type(H5Dget_type(dataset), action);
  std::size_t const count = points(dataset);
  hsize_t const stored = H5Dget_storage_size(dataset);
  double const declared = double(count) * double(H5Tget_size(type));
  if (declared > double(stored) * max_expansion(creation, path) || stored > file_size(group_))
    fail(path, " declares ", count, " values, which the file does not hold");
  return dataset;
}

Handle ColumnReader::open_dataset(std::string const& path, std::size_t length) const {
  Handle dataset = open_dataset(path);
  if (points(dataset) != length) fail(path, " has ", points(dataset), " values, but needs ", length);
  return dataset;
}

Handle ColumnReader::open_attribute(std::string const& name) const {
  Handle attribute(H5Aopen(group_, name.c_str(), H5P_DEFAULT), "open " + name);
  Handle const space(H5Aget_space(attribute), "read " + name);
  if (H5Sget_simple_extent_npoints(space) != 1) fail("the attribute ", name, " must have one value");
  return attribute;
}

}  // namespace kermes::detail::h5
