#include <fcntl.h>
#include <sys/file.h>

#include <kermes/hdf5.hpp>

#include "hdf5/handle.hpp"
#include "io/models/support.hpp"

namespace kermes::model_tests {
namespace {

using detail::read_file;
using detail::write_file;
using detail::h5::Handle;

Handle scalar() { return {H5Screate(H5S_SCALAR), "make a shape"}; }

void add_field(hid_t file, char const* name) {
  double const value = 42;
  Handle const field(H5Dcreate2(file, name, H5T_NATIVE_DOUBLE, scalar(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), name);
  H5Dwrite(field, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value);
}

double field_in(hid_t file, char const* name) {
  double value = 0;
  H5Dread(Handle(H5Dopen2(file, name, H5P_DEFAULT), name), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value);
  return value;
}

void add_attribute(hid_t file, char const* owner) {
  Handle const made(
      H5Acreate_by_name(file, owner, "time", H5T_NATIVE_INT, scalar(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), owner);
}

class Replacing : public testing::Test {
 protected:
  Handle create(hid_t access = H5P_DEFAULT) const {
    return {H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access), "create"};
  }
  Handle open(unsigned mode = H5F_ACC_RDWR, hid_t access = H5P_DEFAULT) const {
    return {H5Fopen(path.c_str(), mode, access), "open"};
  }

  void expect_kept(std::string const& group, std::string const& message) const {
    std::string const before = read_file(path);
    EXPECT_ERROR(require_savable(model, path + group), message);
    EXPECT_EQ(read_file(path), before);
    EXPECT_ERROR(save(model, path + group), message);
    EXPECT_EQ(read_file(path), before);
  }

  void expect_saved(std::string const& group) const {
    require_savable(model, path + group);
    save(model, path + group);
    EXPECT_EQ(content_hash(load(path + group)), content_hash(model));
  }

  Folder folder;
  std::string path = folder / "ck.h5";
  Model model = sample_model();
};

TEST_F(Replacing, TakesAnEmptyFileOrAModelOfAnyFormat) {
  for (std::string const& earlier : {std::string(), xgboost_stumps(1), lightgbm_stump(),
                                     read_file("tests/io/models/reference/xgboost-3.4.2-logistic.ubj"),
                                     read_file("tests/io/models/format-1/classes.h5")}) {
    write_file(path, earlier);
    expect_saved("");
  }
  RandomModels models(4, false);
  for (int i = 0; i < 20; ++i) {
    model = models.next();
    expect_saved("");
  }
}

TEST_F(Replacing, KeepsWhatIsNoModel) {
  for (std::string const& earlier :
       {std::string("x,y\n1,2\n"), std::string("tree\noak\n"), std::string(" \n"), std::string("{\"a\":1}"),
        xgboost_stumps(1, {{"{", "{\"results\":[1],"}}), xgboost_stumps(1).substr(0, 99)}) {
    write_file(path, earlier);
    expect_kept("", "is not a model");
    expect_kept(":/g", "is not an HDF5 file");
  }
  write_file(path, read_file("tests/io/models/format-1/classes.h5").substr(0, 999));
  expect_kept("", "may hold more than a model");
}

TEST_F(Replacing, KeepsAFileOrGroupThatHoldsMoreThanAModel) {
  std::vector<std::function<void(hid_t)>> const additions = {
      [](hid_t group) { add_field(group, "density"); }, [](hid_t group) { add_field(group, "nodes/density"); },
      [](hid_t group) { add_attribute(group, "."); }, [](hid_t group) { add_attribute(group, "nodes/gain"); },
      [&](hid_t group) { save(model, group, "second"); }};
  for (auto const& add : additions) {
    std::filesystem::remove(path);
    save(model, path);
    add(open());
    expect_kept("", "ck.h5:/group");
    expect_kept(":/", "ck.h5:/group");
    expect_kept(":/missing_values", "a part of the model around it");
    expect_saved(":/g");
    add(Handle(H5Gopen2(open(), "g", H5P_DEFAULT), "open"));
    expect_kept(":/g", "beside a model");
    EXPECT_ERROR(save(model, open(), "g"), "beside a model");
  }
}

TEST_F(Replacing, AGroupLeavesTheRestOfItsFileWhole) {
  add_field(create(), "density");
  expect_kept("", "such as density");
  expect_kept(":/density", "is not a Kermes model");
  expect_kept(":/density/g", "is not a Kermes model");
  save(first_rounds(model, 1), path + ":/step/closure");
  expect_saved(":/step/closure/");
  expect_kept(":/step", "is not a Kermes model");
  H5Gclose(H5Gcreate2(open(), "empty", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  expect_saved(":/empty");
  EXPECT_EQ(field_in(open(), "density"), 42);
  EXPECT_EQ(folder.entries(), 1);
}

TEST_F(Replacing, AGroupMakesANewFileUnlessAFolderHasTheColon) {
  expect_saved(":/step/closure");
  std::filesystem::create_directory(folder / "run:");
  save(model, folder / "run:/model.h5");
  EXPECT_TRUE(std::filesystem::exists(folder / "run:/model.h5"));
}

TEST_F(Replacing, WorksInAFileThatTheHostHasOpen) {
  std::vector<std::function<void(hid_t)>> const settings = {
      [](hid_t) {}, [](hid_t access) { H5Pset_fclose_degree(access, H5F_CLOSE_STRONG); },
      [](hid_t access) { H5Pset_file_locking(access, false, false); },
      [](hid_t access) { H5Pset_libver_bounds(access, H5F_LIBVER_LATEST, H5F_LIBVER_LATEST); },
      [](hid_t access) { H5Pset_fapl_stdio(access); }};
  for (auto const& set : settings) {
    Handle const access(H5Pcreate(H5P_FILE_ACCESS), "prepare");
    set(access);
    {
      Handle const file = create(access);
      EXPECT_ERROR(save(model, path), "ck.h5:/group");
      add_field(file, "before");
      expect_saved(":/g");
      add_field(file, "after");
      EXPECT_EQ(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE | H5F_OBJ_GROUP), 1);
    }
    Handle const file = open(H5F_ACC_RDONLY, access);
    EXPECT_EQ(content_hash(load(path + ":/g")), content_hash(model));
    expect_kept(":/g", "open read-only");
    EXPECT_EQ(field_in(file, "before") + field_in(file, "after"), 84);
  }
}

TEST_F(Replacing, GroupsTrackTheOrderOfLinksWhereNetcdfNeedsIt) {
  unsigned const tracked = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;
  Handle const creation(H5Pcreate(H5P_FILE_CREATE), "prepare");
  H5Pset_link_creation_order(creation, tracked);
  H5Fclose(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, H5P_DEFAULT));
  expect_saved(":/step/g");
  for (char const* name : {"step", "step/g", "step/g/nodes"}) {
    unsigned order = 0;
    Handle const group(H5Gopen2(open(), name, H5P_DEFAULT), name);
    H5Pget_link_creation_order(Handle(H5Gget_create_plist(group), name), &order);
    EXPECT_EQ(order, tracked) << name;
  }
}

TEST_F(Replacing, FindsAFileThatOnlyADatasetKeepsOpen) {
  add_field(create(), "density");
  Handle const field(H5Dopen2(open(), "density", H5P_DEFAULT), "open");
  expect_saved(":/g");
}

TEST_F(Replacing, KeepsAFileThatAnotherProgramHasLocked) {
  add_field(create(), "density");
  int const holder = ::open(path.c_str(), O_RDONLY);
  ASSERT_EQ(flock(holder, LOCK_EX), 0);
  EXPECT_ERROR(save(model, path + ":/g"), "another program has it open");
  close(holder);
}

}  // namespace
}  // namespace kermes::model_tests
