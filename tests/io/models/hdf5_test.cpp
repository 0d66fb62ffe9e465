#include <fcntl.h>
#include <sys/file.h>

#include <future>
#include <kermes/hdf5.hpp>

#include "hdf5/handle.hpp"
#include "io/models/support.hpp"

namespace kermes::model_tests {
namespace {

using detail::h5::Handle;

class ModelFile : public testing::Test {
 protected:
  ModelFile() { save(model, path); }

  Handle open() const { return {H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT), "open"}; }

  /// Puts an unwritten dataset of doubles in the place of one of the model's.
  void replace(char const* name, hsize_t count, std::function<void(hid_t creation, hid_t space)> const& prepare) const {
    Handle const file = open(), creation(H5Pcreate(H5P_DATASET_CREATE), "prepare");
    Handle const space(H5Screate_simple(1, &count, nullptr), "prepare");
    prepare(creation, space);
    H5Ldelete(file, name, H5P_DEFAULT);
    Handle const made(H5Dcreate2(file, name, H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, creation, H5P_DEFAULT), "create");
  }

  void overwrite(char const* name, double value) const {
    Handle const file = open(), dataset(H5Dopen2(file, name, H5P_DEFAULT), "open");
    std::vector<double> const values(H5Dget_storage_size(dataset), value);
    H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
  }

  Folder folder;
  std::string path = folder / "model.h5";
  Model model = sample_model();
};

TEST_F(ModelFile, HoldsRandomModelsWhole) {
  RandomModels models(2, false);
  for (int i = 0; i < 60; ++i) {
    Model const original = models.next();
    ASSERT_EQ(to_bytes(through("model.h5", original)), to_bytes(original)) << "model " << i;
  }
}

TEST_F(ModelFile, DoesNotDependOnTheTime) {
  sleep(1);
  save(load(path), folder / "later.h5");
  EXPECT_EQ(detail::read_file(folder / "later.h5"), detail::read_file(path));
}

TEST_F(ModelFile, RefusesANewerFormatByNumber) {
  int const version = 99;
  H5Awrite(Handle(H5Aopen(open(), "kermes_format", H5P_DEFAULT), "open"), H5T_NATIVE_INT, &version);
  EXPECT_ERROR(load(path), "model format 99");
}

TEST_F(ModelFile, TruncationIsAQuietError) {
  std::string const bytes = detail::read_file(path);
  testing::internal::CaptureStderr();
  for (std::size_t const size : {std::size_t(8), std::size_t(200), bytes.size() / 2, bytes.size() - 1})
    EXPECT_ERROR(load_bytes(bytes.substr(0, size)), "cannot load");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(ModelFile, DamageNeverGivesAnotherModel) {
  std::string const bytes = detail::read_file(path);
  int caught = 0;
  for (std::size_t at = 0; at < bytes.size(); at += 61) {
    std::string damaged = bytes;
    damaged[at] ^= 0x10;
    try {
      ASSERT_EQ(content_hash(load_bytes(damaged)), content_hash(model)) << "byte " << at;
    } catch (Error const&) {
      ++caught;
    }
  }
  EXPECT_GT(caught, 100);
}

TEST_F(ModelFile, AnEditNeedsTheChecksumDeletedAndIsStillValidated) {
  overwrite("intercepts", 7);
  EXPECT_ERROR(load(path), "checksum does not match");
  H5Adelete(open(), "content_hash");
  EXPECT_EQ(load(path).intercepts[0], 7);
  overwrite("nodes/left", 1e6);
  EXPECT_ERROR(load(path), "the model is not valid");
}

TEST_F(ModelFile, RefusesSizesThatTheDataLacks) {
  overwrite("trees/node_count", 1e15);
  EXPECT_ERROR(load(path), "trees/node_count declares more values");
  hsize_t const chunk = 1024;
  replace("intercepts", hsize_t(1) << 40, [&](hid_t creation, hid_t) { H5Pset_chunk(creation, 1, &chunk); });
  EXPECT_ERROR(load(path), "intercepts declares 1099511627776 values");
}

TEST_F(ModelFile, OpensNoOtherFile) {
  std::string const other = folder / "other.h5";
  save(model, other);
  replace("intercepts", model.margins(),
          [&](hid_t creation, hid_t) { H5Pset_external(creation, other.c_str(), 0, H5F_UNLIMITED); });
  EXPECT_ERROR(load(path), "external storage");
  replace("intercepts", model.margins(),
          [&](hid_t creation, hid_t space) { H5Pset_virtual(creation, space, other.c_str(), "intercepts", space); });
  EXPECT_ERROR(load(path), "virtual dataset");

  save(model, path);
  H5Ldelete(open(), "nodes", H5P_DEFAULT);
  H5Lcreate_external(other.c_str(), "nodes", open(), "elsewhere", H5P_DEFAULT, H5P_DEFAULT);
  H5Lcreate_soft("/elsewhere", open(), "nodes", H5P_DEFAULT, H5P_DEFAULT);
  EXPECT_ERROR(load(path), "link to another file");
}

// Where another holds the lock, flock fails as it does on a file system that lacks it.
TEST_F(ModelFile, NeedsNoFileLock) {
  int const holder = ::open(path.c_str(), O_RDONLY);
  ASSERT_EQ(flock(holder, LOCK_EX), 0);
  EXPECT_EQ(content_hash(load(path)), content_hash(model));
  close(holder);
}

TEST_F(ModelFile, ThreadsLoadAndSaveAtOnce) {
  auto const work = [&] {
    for (int i = 0; i < 10; ++i) EXPECT_EQ(content_hash(through("copy.h5", load(path))), content_hash(model));
  };
  auto const other = std::async(std::launch::async, work);
  work();
}

TEST_F(ModelFile, LivesInTheHostsCheckpoint) {
  std::string const checkpoint = folder / "checkpoint.h5";
  {
    Handle const file(H5Fcreate(checkpoint.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), "create");
    save(first_rounds(model, 1), file, "step/closure");
    save(model, file, "step/closure");
    EXPECT_EQ(content_hash(load(file, "step/closure")), content_hash(model));
    EXPECT_ERROR(save(model, file, "step"), "exists and is not a Kermes model");
    EXPECT_ERROR(load(file, "absent"), "absent");
    EXPECT_EQ(H5Fget_obj_count(file, H5F_OBJ_ALL), 1);
  }
  EXPECT_EQ(content_hash(load(checkpoint + ":/step/closure")), content_hash(model));
  EXPECT_ERROR(load(checkpoint), "not a Kermes model");
  EXPECT_ERROR(save(model, H5I_INVALID_HID, "closure"), "cannot save the model");
}

}  // namespace
}  // namespace kermes::model_tests
