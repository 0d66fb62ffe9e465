#include <algorithm>
#include <kermes/error.hpp>

#include "hdf5/columns.hpp"

namespace kermes::detail::h5 {
namespace {

/// In a file opened through MPI, all ranks make each dataset and one fills it.
bool is_first_rank([[maybe_unused]] hid_t group) {
  int rank = 0;
#ifdef H5_HAVE_PARALLEL
  Handle const file(H5Iget_file_id(group), "find the file");
  Handle const access(H5Fget_access_plist(file), "find the file's driver");
  if (H5Pget_driver(access) == H5FD_MPIO) {
    MPI_Comm ranks = MPI_COMM_NULL;
    check(H5Pget_fapl_mpio(access, &ranks, nullptr), "find the file's communicator");
    MPI_Comm_rank(ranks, &rank);
    MPI_Comm_free(&ranks);
  }
#endif
  return rank == 0;
}

/// Strings have a fixed length, as parallel HDF5 cannot write others.
Handle string_type(std::size_t width) {
  std::string const action = "make a string type";
  Handle type(H5Tcopy(H5T_C_S1), action);
  check(H5Tset_size(type, width), action);
  check(H5Tset_strpad(type, H5T_STR_NULLPAD), action);
  check(H5Tset_cset(type, H5T_CSET_UTF8), action);
  return type;
}

Handle stored_type(hid_t native) {
  Handle type(H5Tcopy(native), "copy a type");
  if (H5Tget_class(type) != H5T_STRING) check(H5Tset_order(type, H5T_ORDER_LE), "set the byte order");
  return type;
}

std::size_t width_of(std::string const& value, std::string const& path) {
  if (!value.empty() && value.back() == '\0') fail("a text in ", path, " ends in a NUL character; remove it");
  return std::max<std::size_t>(value.size(), 1);
}

}  // namespace

ColumnWriter::ColumnWriter(hid_t group) : group_(group), writes_values_(is_first_rank(group)) {}

void ColumnWriter::column(std::string const& path, std::vector<std::string> const& values) const {
  std::size_t width = 1;
  for (std::string const& value : values) width = std::max(width, width_of(value, path));
  std::string padded(width * values.size(), '\0');
  for (std::size_t i = 0; i < values.size(); ++i) values[i].copy(&padded[i * width], width);
  write_dataset(path, string_type(width), values.size(), padded.data());
}

void ColumnWriter::attribute(std::string const& name, std::string const& value) const {
  write_attribute(name, string_type(width_of(value, name)), value.c_str());
}

void ColumnWriter::write_dataset(std::string const& path, hid_t type, hsize_t count, void const* values) const {
  std::string const action = "write " + path, parent = path.substr(0, path.find('/'));
  if (parent != path && check(H5Lexists(group_, parent.c_str(), H5P_DEFAULT), action) == 0)
    Handle const made(H5Gcreate2(group_, parent.c_str(), H5P_DEFAULT, group_properties(group_), H5P_DEFAULT), action);
  Handle const space(H5Screate_simple(1, &count, nullptr), action);
  Handle const properties = timeless(H5P_DATASET_CREATE);
  // Room for attributes would be a quarter of a small model.
  check(H5Pset_dset_no_attrs_hint(properties, true), action);
  Handle const dataset(H5Dcreate2(group_, path.c_str(), stored_type(type), space, H5P_DEFAULT, properties, H5P_DEFAULT),
                       action);
  if (count > 0 && writes_values_) check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), action);
}

void ColumnWriter::write_attribute(std::string const& name, hid_t type, void const* value) const {
  std::string const action = "write " + name;
  Handle const space(H5Screate(H5S_SCALAR), action);
  Handle const attribute(H5Acreate2(group_, name.c_str(), stored_type(type), space, H5P_DEFAULT, H5P_DEFAULT), action);
  check(H5Awrite(attribute, type, value), action);
}

}  // namespace kermes::detail::h5
