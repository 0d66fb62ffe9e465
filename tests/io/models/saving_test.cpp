#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <future>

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

TEST(Saving, RemovesWhatAKilledSaveLeftButNotALiveOnesFile) {
  Folder const folder;
  detail::AtomicFile live(folder / "other");
  EXPECT_EXIT(save_with_little_room(sample_model(), folder / "model.h5", [](int) { std::raise(SIGKILL); }),
              testing::KilledBySignal(SIGKILL), "");
  ASSERT_EQ(folder.entries(), 2);
  save(sample_model(), folder / "model.h5");
  live.write("whole");
  live.commit();
  EXPECT_EQ(detail::read_file(folder / "other"), "whole");
  EXPECT_EQ(folder.entries(), 2);
}

TEST(Saving, TrustsOnlyTheAgeOfAnotherNodesTemporaryFile) {
  Folder const folder;
  std::string const theirs = folder / ".kermes-1-2.tmp", users = folder / ".kermes-notes.tmp";
  for (auto const& path : {theirs, users}) detail::write_file(path, "text");
  save(sample_model(), folder / "model.h5");
  ASSERT_TRUE(fs::exists(theirs));
  for (auto const& path : {theirs, users}) fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(2));
  save(sample_model(), folder / "model.h5");
  EXPECT_FALSE(fs::exists(theirs));
  EXPECT_TRUE(fs::exists(users));
}

TEST(Saving, AFullDiskLeavesTheFileAroundAGroupWhole) {
  Folder const folder;
  save(sample_model(), folder / "ck.h5:/a");
  std::string const before = detail::read_file(folder / "ck.h5");
  EXPECT_EXIT(save_with_little_room(sample_model(), folder / "ck.h5:/b", SIG_IGN), testing::ExitedWithCode(3),
              "cannot write");
  EXPECT_EQ(detail::read_file(folder / "ck.h5"), before);
}

TEST(Saving, WritesThroughPipesDevicesAndLinksToNewFiles) {
  Folder const folder;
  Model const model = sample_model();
  fs::create_symlink("new.h5", folder / "link.h5");
  save(model, folder / "link.h5");
  save(model, "/dev/null");
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  require_savable(model, folder / "pipe");
  auto received = std::async(std::launch::async, [&] { return detail::read_file(folder / "pipe"); });
  save(model, folder / "pipe");
  EXPECT_EQ(received.get(), detail::read_file(folder / "new.h5"));
}

TEST(Saving, IsCheckedAheadWithTheSameErrors) {
  Folder const folder;
  detail::write_file(folder / "rows.csv", "1,2\n");
  Model plain = load_bytes(xgboost_stumps(0)), linear = plain;
  linear.parameters["linear_tree"] = "true";
  for (char const* name : {"m.txt", "m.onnx", "m.json", "m.ubj", "m.json:/g", "absent/m.h5", "absent/m.h5:/g", ".",
                           "rows.csv", "rows.csv:/g", "rows.csv/m.h5"}) {
    try {
      save(linear, folder / name);
      ADD_FAILURE() << name;
    } catch (Error const& error) {
      EXPECT_ERROR(require_savable(linear, folder / name), error.what());
    }
  }
  for (char const* name : {"m.h5", "m.json", "m.ubj", "m.h5:/g"}) require_savable(plain, folder / name);
  EXPECT_EQ(folder.entries(), 1);
}

TEST(Saving, UbjIsUbjson) {
  Folder const folder;
  RandomModels models(5, true);
  for (int i = 0; i < 20; ++i) {
    Model const model = models.next();
    save(model, folder / "model.ubj");
    EXPECT_EQ(to_bytes(load(folder / "model.ubj")), to_bytes(through("model.json", model)));
  }
  EXPECT_THAT(detail::read_file(folder / "model.ubj"), testing::StartsWith("{L"));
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

TEST(Loading, NamesOtherLibrariesFormatsAndWhatCanBeDone) {
  std::string const pickle = "\x80\x04\x95" + std::string(8, '\0');
  EXPECT_ERROR(load_bytes(pickle + "xgboost.sklearn gbtree"), "joblib.load(FILE).save_model('model.json')");
  EXPECT_ERROR(load_bytes(pickle + "lightgbm.sklearn"), "getattr(m, 'booster_', m).save_model");
  EXPECT_ERROR(load_bytes(pickle + "sklearn.ensemble._forest"), "kermes.from_model(joblib.load(FILE))");
  EXPECT_ERROR(load_bytes(pickle + "sklearn.pipeline xgboost.sklearn"), "Pipeline");
  EXPECT_ERROR(load_bytes("x\x5e...."), "joblib");
  EXPECT_ERROR(load_bytes("CBM1...."), "kermes.from_model(catboost.CatBoost().load_model(FILE))");
  EXPECT_ERROR(load_bytes(R"({"features_info":{},"oblivious_trees":[]})"), "CatBoost model in JSON");
  EXPECT_ERROR(load_bytes("\x08\x08\x12\x08skl2onnx"), "ONNX");
  EXPECT_ERROR(load_bytes("<?xml?><PMML>"), "PMML");
  EXPECT_ERROR(load_bytes(R"({"name":"tree","max_feature_idx":1,"tree_info":[]})"), "LightGBM's dump_model");
  EXPECT_ERROR(load_bytes("booster[0]:\n0:leaf=1\n"), "XGBoost's dump_model");
}

}  // namespace
}  // namespace kermes::model_tests
