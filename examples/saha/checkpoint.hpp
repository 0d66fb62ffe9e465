#pragma once

#include <filesystem>
#include <kermes/hdf5.hpp>
#include "learner.hpp"

// The simulation's own HDF5 file: its cells, counters and samples, with the model as the group "closure".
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

/// A row of id, density, energy and pressure ratio for each of this rank's samples.
inline Table sample_table(kermes::Samples<> const& samples) {
  auto const ids = samples.ids;
  auto const x = samples.x;
  auto const y = samples.y;
  Table const table("saha::samples", ids.size(), 4);
  Kokkos::parallel_for(
      "saha::list_samples", table.extent(0), KOKKOS_LAMBDA(int i) {
        table(i, 0) = double(ids(i));
        table(i, 1) = x(i, 0);
        table(i, 2) = x(i, 1);
        table(i, 3) = y(i, 0);
      });
  return table;
}

inline void write_checkpoint(std::string const& path, Flow const& flow, Learner const& learner) {
  auto const cells = flow.whole();
  auto const samples = flow.ranks.joined(to_vector(sample_table(learner.buffer.samples(learner.exec))));
  flow.ranks.all.together([&] {
    if (flow.ranks.all.rank() != 0) return;
    std::string const draft = path + ".new";
    {
      Handle const file(H5Fcreate(draft.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), draft);
      write_array(file.id, "cells", cells);
      write_array(file.id, "samples", samples);
      write_array(file.id, "counters",
                  {flow.time, double(flow.steps), double(learner.solves), double(learner.solves_at_training),
                   double(learner.trainings)});
      if (learner.trainings > 0) kermes::save(learner.model, file.id, "closure");
    }
    std::filesystem::rename(draft, path);
  });
}

/// A buffer's contents depend on ids alone, so offering them again restores it.
inline void offer_again(std::vector<double> const& samples, kermes::Sampler const& sampler) {
  Table const table = to_table(samples.data(), samples.size() / 4, 4);
  Kokkos::parallel_for(
      "saha::offer_again", table.extent(0),
      KOKKOS_LAMBDA(int i) { sampler.offer(std::int64_t(table(i, 0)), &table(i, 1), &table(i, 3)); });
  Kokkos::fence();
}

inline Flow read_checkpoint(std::string const& path, Ranks const& ranks, Learner& learner) {
  Handle const file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), path);
  Flow flow(ranks, read_array(file.id, "cells"));
  auto const counters = read_array(file.id, "counters");
  flow.time = counters.at(0);
  flow.steps = std::int64_t(counters.at(1));
  learner.solves = std::int64_t(counters.at(2));
  learner.solves_at_training = std::int64_t(counters.at(3));
  learner.trainings = std::int64_t(counters.at(4));
  if (learner.trainings > 0) learner.use(kermes::load(file.id, "closure"));
  offer_again(read_array(file.id, "samples"), learner.buffer.sampler());
  return flow;
}

}  // namespace saha
