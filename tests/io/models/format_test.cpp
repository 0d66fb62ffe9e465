#include "hdf5/columns.hpp"
#include "io/models/support.hpp"

namespace kermes::model_tests {
namespace {

TEST(Format, EveryMemberOfTheSecondIsKeptAndHashed) {
  std::vector<std::function<void(Model&)>> const changes = {
      [](Model& model) { model.features[0].is_double = true; },
      [](Model& model) { model.trees[0].nodes[0].threshold = 1 + 1e-15; },
      [](Model& model) { model.trees[0].nodes[0].threshold = 1e300; },
      [](Model& model) {
        model.trees[1].leaf_ids = {7, 3};
      },
      [](Model& model) { model.averages_rounds = true; },
      [](Model& model) {
        model.missing_values = {-999, 1e300};
      },
      [](Model& model) {
        model.data_options = {{"weight", "w"}, {"header", ""}};
      },
      [](Model& model) { model.best_score = 0; },
      [](Model& model) { model.best_score = 0.1; },
  };
  Model model = load_bytes(xgboost_stumps(2));
  for (std::size_t i = 0; i < changes.size(); ++i) {
    SCOPED_TRACE(i);
    std::uint64_t const before = content_hash(model);
    changes[i](model);
    EXPECT_NE(content_hash(model), before);
    EXPECT_EQ(content_hash(from_bytes(to_bytes(model))), content_hash(model));
    EXPECT_EQ(to_bytes(through("model.h5", model)), to_bytes(model));
  }
}

TEST(Format, BlankFeaturesTakeNoRoom) {
  Folder const folder;
  Model model = load_bytes(xgboost_stumps(1, {{"num_feature\":\"1", "num_feature\":\"1000000"}}));
  model.features[999'998].categorical = true;
  save(model, folder / "model.h5");
  save(model, folder / "model.h5");
  EXPECT_LT(std::filesystem::file_size(folder / "model.h5"), 30'000);
  Model const loaded = load(folder / "model.h5");
  EXPECT_EQ(loaded.features.size(), 1'000'000);
  EXPECT_EQ(loaded.features.stored().size(), 1);
  EXPECT_EQ(to_bytes(loaded), to_bytes(model));
}

TEST(Format, StoredFilesKeepTheirHashes) {
  for (int const format : {1, 2}) {
    int count = 0;
    for (auto const& entry : std::filesystem::directory_iterator(detail::text("tests/io/models/format-", format))) {
      std::filesystem::path const& path = entry.path();
      if (path.extension() != ".h5") continue;
      std::uint64_t hash = 0;
      std::int32_t version = 0;
      detail::h5::ColumnReader const file(detail::h5::open_file(path), "/");
      file.attribute("content_hash", hash);
      file.attribute("kermes_format", version);
      EXPECT_EQ(version, format);
      EXPECT_EQ(content_hash(through("again.h5", load(path))), hash) << path;
      ++count;
    }
    EXPECT_GE(count, 3);
  }
}

}  // namespace
}  // namespace kermes::model_tests
