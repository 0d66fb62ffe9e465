#include <sys/resource.h>

#include <csignal>

#include "io/models/support.hpp"

namespace kermes::model_tests {
namespace {

namespace fs = std::filesystem;

/// Past the limit a write fails, as on a full disk, and the process gets SIGXFSZ.
void save_with_little_room(Model const& model, std::string const& path, void (*on_signal)(int)) {
  std::signal(SIGXFSZ, on_signal);
  rlimit const limit = {1000, 1000};
  setrlimit(RLIMIT_FSIZE, &limit);
  try {
    save(model, path);
  } catch (Error const& error) {
    std::fputs(error.what(), stderr);
    std::_Exit(3);
  }
}

TEST(Saving, AFullDiskOrAKillLeavesTheEarlierFileWhole) {
  Folder const folder;
  std::string const path = folder / "model.h5";
  Model const earlier = first_rounds(sample_model(), 1);
  save(earlier, path);
  EXPECT_EXIT(save_with_little_room(sample_model(), path, SIG_IGN), testing::ExitedWithCode(3), "cannot write");
  EXPECT_EQ(folder.entries(), 1);
  EXPECT_EXIT(save_with_little_room(sample_model(), path, [](int) { std::raise(SIGKILL); }),
              testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(content_hash(load(path)), content_hash(earlier));
}

TEST(Saving, KeepsLinksAndPermissions) {
  Folder const folder;
  save(first_rounds(sample_model(), 1), folder / "real.h5");
  fs::permissions(folder / "real.h5", fs::perms(0600));
  fs::create_symlink("real.h5", folder / "link.h5");
  save(sample_model(), folder / "link.h5");
  EXPECT_EQ(load(folder / "real.h5").rounds(), 3);
  EXPECT_EQ(fs::status(folder / "real.h5").permissions(), fs::perms(0600));
}

TEST(Saving, RefusalsNameThePathAndWriteNothing) {
  Folder const folder;
  EXPECT_ERROR(save(sample_model(), folder / "absent/model.h5"), "absent/model.h5: No such file");
  EXPECT_ERROR(save(sample_model(), folder / "."), "Is a directory");
  EXPECT_ERROR(save(sample_model(), folder / "model.txt"), "does not write it");
  EXPECT_ERROR(save(Model(), folder / "model.h5"), "model.h5: the model is not valid");
  EXPECT_EQ(folder.entries(), 0);
}

TEST(Loading, SaysWhatTheFileIs) {
  Folder const folder;
  EXPECT_ERROR(load(folder / "absent.h5"), "absent.h5: No such file");
  EXPECT_ERROR(load(folder / "."), "Is a directory");
  EXPECT_ERROR(load_bytes(""), "is empty");
  EXPECT_ERROR(load_bytes("1,2,3\n"), "not a Kermes HDF5");
  EXPECT_ERROR(load_bytes("\x80\x04\x95"), "pickle");
  EXPECT_ERROR(load_bytes(std::string(144, '\0') + "reg:squarederror gbtree"), "old binary format; convert it");
  EXPECT_ERROR(load_bytes("{\"a\":1}"), "not an XGBoost model");
  EXPECT_EQ(load_bytes("\xef\xbb\xbf\n" + xgboost_stumps(2)).rounds(), 2);
}

}  // namespace
}  // namespace kermes::model_tests
