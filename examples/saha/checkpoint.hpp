#pragma once

#include <filesystem>
#include <kermes/hdf5.hpp>
#include "closure.hpp"

// The simulation's own HDF5 file: its cells and its clock, with the surrogate as the group "closure".
namespace saha {

/// An HDF5 identifier that closes itself.
struct Handle {
  Handle(hid_t opened, std::string const& what) : id(opened) {
    if (id < 0) throw std::runtime_error("cannot use " + what);
  }
  Handle(Handle const&) = delete;
  Handle& operator=(Handle const&) = delete;
  ~Handle() { H5Idec_ref(id); }

  hid_t id;
};

inline void write_array(hid_t file, char const* name, std::vector<double> const& values) {
  hsize_t const count = values.size();
  Handle const space(H5Screate_simple(1, &count, nullptr), name);
  Handle const array(H5Dcreate2(file, name, H5T_IEEE_F64LE, space.id, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), name);
  if (H5Dwrite(array.id, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) < 0)
    throw std::runtime_error(std::string("cannot write ") + name);
}

inline std::vector<double> read_array(hid_t file, char const* name) {
  Handle const array(H5Dopen2(file, name, H5P_DEFAULT), name);
  Handle const space(H5Dget_space(array.id), name);
  std::vector<double> values(H5Sget_simple_extent_npoints(space.id));
  if (H5Dread(array.id, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) < 0)
    throw std::runtime_error(std::string("cannot read ") + name);
  return values;
}

inline void write_checkpoint(std::string const& path, Flow const& flow, kermes::Surrogate<> const& surrogate) {
  auto const cells = flow.whole();
  kermes::Model const closure = surrogate.checkpoint(Exec());
  flow.ranks.all.together([&] {
    if (flow.ranks.all.rank() != 0) return;
    std::string const draft = path + ".new";
    {
      Handle const file(H5Fcreate(draft.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), draft);
      write_array(file.id, "cells", cells);
      write_array(file.id, "clock", {flow.time, double(flow.steps)});
      kermes::save(closure, file.id, "closure");
    }
    std::filesystem::rename(draft, path);
  });
}

inline Flow read_checkpoint(std::string const& path, Ranks const& ranks, kermes::Surrogate<>& surrogate) {
  Handle const file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), path);
  Flow flow(ranks, read_array(file.id, "cells"));
  auto const clock = read_array(file.id, "clock");
  flow.time = clock.at(0);
  flow.steps = std::int64_t(clock.at(1));
  surrogate = {Exec(), kermes::load(file.id, "closure"), ranks.all};
  return flow;
}

}  // namespace saha
