#include "io/table/hdf5_files.hpp"

#include "files/files.hpp"

namespace kermes::testing_tables {
namespace {

namespace h5 = detail::h5;

void put_attribute(hid_t dataset, std::string const& name, hid_t type, hsize_t count, void const* values) {
  h5::Handle const space(H5Screate_simple(1, &count, nullptr), "test");
  h5::Handle const attribute(H5Acreate2(dataset, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT), "test");
  h5::check(H5Awrite(attribute, type, values), "test");
}

void put_attributes(hid_t dataset, Stored const& stored) {
  for (auto const& [name, values] : stored.numbers)
    put_attribute(dataset, name, H5T_NATIVE_DOUBLE, values.size(), values.data());
  h5::Handle const type(H5Tcopy(H5T_C_S1), "test");
  H5Tset_size(type, H5T_VARIABLE);
  for (auto const& [name, text] : stored.texts) {
    char const* const start = text.c_str();
    put_attribute(dataset, name, type, 1, &start);
  }
}

}  // namespace

std::string file_with(std::vector<Stored> const& datasets, std::function<void(hid_t)> const& more) {
  DataFile const scratch("");
  {
    h5::Handle const file(H5Fcreate(scratch.path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), "test");
    h5::Handle const links(H5Pcreate(H5P_LINK_CREATE), "test");
    H5Pset_create_intermediate_group(links, 1);
    for (Stored const& stored : datasets) {
      int const rank = int(stored.shape.size());
      std::vector<hsize_t> chunk = stored.shape;
      for (hsize_t& extent : chunk) extent = std::min<hsize_t>(extent, 2);
      h5::Handle const creation(H5Pcreate(H5P_DATASET_CREATE), "test");
      H5Pset_chunk(creation, rank, chunk.data());
      H5Pset_deflate(creation, 1);
      h5::Handle const space(H5Screate_simple(rank, stored.shape.data(), nullptr), "test");
      h5::Handle const dataset(H5Dcreate2(file, stored.name.c_str(), stored.type, space, links, creation, H5P_DEFAULT),
                               "test");
      if (!stored.values.empty())
        h5::check(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, stored.values.data()), "test");
      put_attributes(dataset, stored);
    }
    if (more) more(file);
  }
  return detail::read_file(scratch.path());
}

}  // namespace kermes::testing_tables
