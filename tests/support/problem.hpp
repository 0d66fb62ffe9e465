#pragma once

#include <algorithm>
#include <cmath>
#include <kermes/detail/numerics/random.hpp>
#include <kermes/forest.hpp>
#include <kermes/train.hpp>

#include "backend/launch.hpp"

namespace kermes::test {

using Device = Kokkos::DefaultExecutionSpace;
using Numbers = std::vector<double>;
using Integers = std::vector<std::int64_t>;

/// A multiple of 1/1024 in [-1, 1), the same on every platform. Sums and products of a few are exact.
inline double draw(std::uint64_t stream, std::uint64_t index) {
  return double(detail::mix(detail::mix(stream) + index) % 2048) / 1024 - 1;
}

/// Training rows in host memory, row by row.
struct Problem {
  int columns = 1;
  Numbers x, y, weights = {}, base_margins = {};
  Integers ids = {}, groups = {};
  std::vector<Feature> features = {};
  std::vector<Field> outputs = {};
  int labels = 1;
  bool sparse = false;  // passed without its NaNs

  std::size_t rows() const { return y.size() / labels; }
  double& at(std::size_t row, int column) { return x[row * columns + column]; }
  double at(std::size_t row, int column) const { return x[row * columns + column]; }
};

inline Problem rows_of(Problem const& whole, std::function<bool(std::size_t)> const& is_kept) {
  Problem part = whole;
  auto const keep = [&](auto& values) {
    std::size_t const width = values.size() / std::max<std::size_t>(whole.rows(), 1);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
      if (is_kept(i / width)) values[kept++] = values[i];
    values.resize(kept);
  };
  for (Numbers* values : {&part.x, &part.y, &part.weights, &part.base_margins}) keep(*values);
  for (Integers* values : {&part.ids, &part.groups}) keep(*values);
  return part;
}

/// A Problem's arrays in the memory of Exec.
template <class Exec = Device>
class Placed {
 public:
  explicit Placed(Problem const& problem, Communicator const& ranks = {})
      : x(problem.sparse ? place_sparse(problem) : place(problem.x, problem.rows(), problem.columns)),
        data(Exec(), x, place(problem.y, problem.rows(), problem.labels)) {
    std::size_t const rows = problem.rows();
    if (!problem.weights.empty()) data.set_weights(place(problem.weights, problem.weights.size(), 1));
    if (!problem.ids.empty()) data.set_row_ids(place(problem.ids, rows, 1));
    if (!problem.groups.empty()) data.set_groups(place(problem.groups, rows, 1));
    if (!problem.base_margins.empty())
      data.set_base_margins(place(problem.base_margins, rows, problem.base_margins.size() / rows));
    data.set_features(problem.features).set_outputs(problem.outputs).set_communicator(ranks);
  }

  template <class T>
  Matrix place(std::vector<T> const& values, std::size_t rows, std::size_t columns) {
    return strided_matrix(keep(values), rows, columns, columns, 1);
  }

  template <class T>
  T const* keep(std::vector<T> const& values) {
    auto const array = std::make_shared<detail::Array<T, Exec>>(detail::to_device(Exec(), "values", values));
    arrays_.push_back(array);
    return array->data();
  }

 private:
  // Entries descend by column, as no order is promised.
  Matrix place_sparse(Problem const& problem) {
    Integers offsets{0}, columns;
    Numbers values;
    for (std::size_t row = 0; row < problem.rows(); ++row) {
      for (int column = problem.columns - 1; column >= 0; --column) {
        if (std::isnan(problem.at(row, column))) continue;
        columns.push_back(column);
        values.push_back(problem.at(row, column));
      }
      offsets.push_back(std::int64_t(values.size()));
    }
    return sparse_matrix(keep(offsets), keep(columns), keep(values), problem.rows(), problem.columns);
  }

  std::vector<std::shared_ptr<void>> arrays_;

 public:
  Matrix x;
  Dataset<Exec> data;
};

/// The rows in batches that begin at `starts`. Only the last one read is in place.
inline Dataset<Device> in_batches(Problem const& whole, std::vector<std::size_t> starts) {
  auto const parts = std::make_shared<std::vector<Problem>>();
  starts.push_back(whole.rows());
  for (std::size_t at = 0; at + 1 < starts.size(); ++at)
    parts->push_back(rows_of(whole, [&](std::size_t row) { return row >= starts[at] && row < starts[at + 1]; }));
  auto const held = std::make_shared<std::optional<Placed<>>>();
  return Dataset<Device>::in_batches(int(parts->size()), [=](int batch) { return held->emplace((*parts)[batch]).data; })
      .set_features(whole.features)
      .set_outputs(whole.outputs);
}

template <class Exec = Device>
Model trained(Problem const& problem, Parameters const& parameters, Communicator const& ranks = {}) {
  return train(Exec(), Placed<Exec>(problem, ranks).data, parameters);
}

template <class Exec = Device>
Numbers predicted(Forest<Exec> const& forest, Problem const& problem, PredictOptions const& options = {}) {
  std::int64_t const rows = problem.rows(), columns = forest.columns(options.kind);
  auto const out = detail::make_array<double>(Exec(), "out", rows * columns);
  Placed<Exec> const placed(problem);
  predict(Exec(), forest, placed.x, Output(out.data(), rows, columns, columns, 1), options);
  return detail::to_host(Exec(), out);
}

inline Numbers predicted(Model const& model, Problem const& problem, Kind kind = Kind::value) {
  return predicted(Forest(Device(), model), problem, {kind, {}, {}});
}

inline double rmse(Numbers const& a, Numbers const& b) {
  double squares = 0;
  for (std::size_t i = 0; i < a.size(); ++i) squares += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(squares / double(a.size()));
}

/// Regression on a few interactions. Column 1 has missing values, and column 2 few distinct ones.
inline Problem regression(int rows, int columns = 6, int labels = 1, std::uint64_t seed = 0) {
  Problem problem{columns, Numbers(std::size_t(rows) * columns), {}};
  problem.labels = labels;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) problem.at(row, column) = draw(seed << 32 | column, row);
    problem.at(row, 2) = std::floor(3 * problem.at(row, 2));
    for (int k = 0; k < labels; ++k)
      problem.y.push_back(problem.at(row, k % columns) + problem.at(row, 1) * problem.at(row, columns - 1) +
                          (problem.at(row, 2) == k % 3) + draw((seed << 32) + 1000 + k, row) / 8);
    if (draw(seed << 32 | 999, row) > 0.75) problem.at(row, 1) = NAN;
  }
  return problem;
}

/// The same with labels 0 to `classes` - 1.
inline Problem classification(int rows, int classes, int columns = 6) {
  Problem problem = regression(rows, columns);
  for (double& label : problem.y) label = std::clamp(std::floor((label + 1.5) * classes / 3.25), 0.0, classes - 1.0);
  return problem;
}

/// Makes a column categorical, with an effect on the labels for each of `count` categories.
inline Problem with_categories(Problem problem, int column, int count) {
  problem.features.resize(problem.columns);
  problem.features[column].categorical = true;
  for (std::size_t row = 0; row < problem.rows(); ++row) {
    auto const code = detail::mix(row * 64 + column) % (count + 1);
    problem.at(row, column) = int(code) == count ? NAN : double(code);
    problem.y[row * problem.labels] += draw(77 + column, code);
  }
  return problem;
}

}  // namespace kermes::test
