#include <atomic>

#include "hdf5/handle.hpp"
#include "io/c/calls.hpp"

namespace {
std::atomic<int> allocations = 0;
}

#ifndef __CUDA_ARCH__
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
#endif

namespace kermes::model_tests {
namespace {

class CInterface : public testing::Test {
 protected:
  CInterface() {
    for (int i = 0; i < rows; ++i) {
      x.insert(x.end(), {double(i % 17), double(i % 5)});
      y.push_back(i % 17 + 10 * (i % 5 == 2));
    }
    data.x = array_of(x.data(), 2);
    data.y = array_of(y.data(), 1);
  }

  Owned trained(char const* parameters, kermes_model const* from = nullptr) const {
    kermes_model* model = nullptr;
    EXPECT_OK(kermes_train(&data, nullptr, parameters, from, &model));
    return {model, kermes_free};
  }

  std::vector<double> predicted(Owned const& model) const {
    std::vector<double> values(rows);
    kermes_array const out = array_of(values.data(), 1);
    EXPECT_OK(kermes_predict(model.get(), &data.x, KERMES_VALUE, &out));
    return values;
  }

  std::vector<double> x, y;
  kermes_data data = {};
};

TEST_F(CInterface, OneRowAllocatesNothing) {
  Owned const model = loaded("tests/io/models/reference/lightgbm-4.7.0-linear-leaves.txt");
  double row[] = {0.3, 0.1, 0.2, 0, 3}, value = 0, moved = 0, jacobian[5];
  int const before = allocations;
  kermes_predict_row_jacobian(model.get(), row, 1, &value, jacobian);
  row[0] += 0.01;
  kermes_predict_row(model.get(), row, 1, &moved);
  EXPECT_EQ(allocations, before);
  EXPECT_NE(jacobian[0], 0);
  EXPECT_NEAR((moved - value) / 0.01, jacobian[0], 1e-4);
}

TEST_F(CInterface, BatchesGiveTheSameModel) {
  int const categorical[] = {0, 1};
  data.categorical = categorical;
  std::vector<double> const expected = predicted(trained("num_round=5"));
  kermes_data whole = data, batches = {};
  batches.x.columns = 2;
  batches.categorical = categorical;
  batches.batches = 3;
  batches.context = &whole;
  batches.read_batch = [](void* context, int64_t batch, kermes_data* part) {
    auto const& all = *static_cast<kermes_data*>(context);
    if (batch == 3) return 7;
    part->x = array_of(static_cast<double const*>(all.x.values) + 200 * batch, 2);
    part->y = array_of(static_cast<double const*>(all.y.values) + 100 * batch, 1);
    part->x.rows = part->y.rows = 100;
    return 0;
  };
  kermes_model* model = nullptr;
  EXPECT_OK(kermes_train(&batches, nullptr, "num_round=5", nullptr, &model));
  EXPECT_EQ(predicted({model, kermes_free}), expected);
  batches.batches = 4;
  EXPECT_FAILS(kermes_train(&batches, nullptr, "", nullptr, &model), "batch 3, with the status 7");
}

TEST_F(CInterface, EveryLayoutGivesTheSameModel) {
  std::vector<double> const expected = predicted(trained("num_round=30"));
  EXPECT_THAT(expected, testing::Pointwise(testing::DoubleNear(0.1), y));

  std::vector<float> columns(2 * rows);
  for (int i = 0; i < 2 * rows; ++i) columns[i % 2 * rows + i / 2] = float(x[i]);
  data.x = array_of(columns.data(), 2, KERMES_FLOAT);
  data.x.row_stride = 1;
  data.x.column_stride = rows;
  EXPECT_EQ(predicted(trained("num_round=30")), expected);

  data.x.values = nullptr;
  data.x.fields[0] = &columns[0];
  data.x.fields[1] = &columns[rows];
  Owned const model = trained("num_round=20 ", trained(" num_round=10").get());
  EXPECT_EQ(predicted(model), expected);
  float value = 0;
  EXPECT_OK(kermes_predict_row_float(model.get(), &columns[7], rows, &value));
  EXPECT_EQ(value, expected[7]);
}

TEST_F(CInterface, TakesCategoriesListsAndValidation) {
  int const categorical[] = {0, 1};
  data.categorical = categorical;
  Folder const folder;
  EXPECT_OK(kermes_save(trained("monotone_constraints=(1, 0) eta=1").get(), (folder / "m.h5").c_str(), nullptr));
  EXPECT_TRUE(load(folder / "m.h5").features[1].categorical);

  std::vector<double> const unrelated(rows, 10);
  kermes_data validation = data;
  validation.y.values = unrelated.data();
  kermes_model* model = nullptr;
  EXPECT_OK(kermes_train(&data, &validation, "num_round=50 early_stopping_rounds=2", nullptr, &model));
  EXPECT_EQ(kermes_rounds(model), 1);
  kermes_free(model);
}

TEST_F(CInterface, UsesAGroupOfTheHostsFile) {
  Folder const folder;
  detail::h5::Handle const file(H5Fcreate((folder / "c.h5").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), "make");
  Owned const model = trained("");
  kermes_model* again = nullptr;
  EXPECT_OK(kermes_save_group(model.get(), file, "closure"));
  EXPECT_OK(kermes_load_group(file, "closure", &again));
  EXPECT_EQ(predicted(Owned(again, kermes_free)), predicted(model));
}

TEST_F(CInterface, FailuresAreStatusesWithReasons) {
  kermes_model* none = nullptr;
  EXPECT_FAILS(kermes_load("absent.h5", nullptr, &none), "absent.h5");
  EXPECT_FAILS(kermes_load(nullptr, nullptr, &none), "path is NULL");
  EXPECT_FAILS(kermes_train(&data, nullptr, "max_dept=3", nullptr, &none), "max_depth");
  EXPECT_FAILS(kermes_train(&data, nullptr, "eta 3", nullptr, &none), "NAME=VALUE");
  EXPECT_FAILS(kermes_predict_row(nullptr, x.data(), 1, y.data()), "NULL");
  EXPECT_FAILS(kermes_ranks_from_fortran(0, nullptr), "NULL");

  Owned const model = trained("");
  kermes_array out = array_of(y.data(), 1, KERMES_INT64);
  EXPECT_FAILS(kermes_predict(model.get(), &data.x, KERMES_VALUE, &out), "floats or doubles");
  data.y.memory = KERMES_DEVICE;
  EXPECT_FAILS(kermes_train(&data, nullptr, "", nullptr, &none), "y lies in another kind of memory");
  data.x.values = nullptr;
  EXPECT_FAILS(kermes_train(&data, nullptr, "", nullptr, &none), "neither values nor a field 0");
  EXPECT_EQ(none, nullptr);
}

TEST_F(CInterface, OnlySingleRowsWorkAfterFinalize) {
  auto const finalize_and_use = [&] {
    Owned model = trained("");
    kermes_finalize();
    double value = 0;
    bool const as_promised = kermes_predict_row(model.get(), x.data(), 1, &value) == KERMES_OK &&
                             kermes_predict(model.get(), &data.x, KERMES_VALUE, &data.y) == KERMES_FAILED;
    model.reset();
    std::fputs(kermes_last_error(), stderr);
    std::exit(as_promised ? 0 : 1);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(finalize_and_use(), testing::ExitedWithCode(0), "finalized");
}

}  // namespace
}  // namespace kermes::model_tests
