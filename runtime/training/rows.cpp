#include "training/rows.hpp"

#include <algorithm>

#include "collectives/combine.hpp"
#include "prediction/forest_storage.hpp"
#include "prediction/missing_markers.hpp"
#include "training/check_arrays.hpp"
#include "training/read_targets.hpp"

namespace kermes::detail {
namespace {

bool same_scaling(Scaling const& a, Scaling const& b) {
  return a.transform == b.transform && a.offset == b.offset && a.scale == b.scale;
}

/// The model's features, with any categories that the data adds after them.
FeatureList merged(FeatureList known, FeatureList const& given) {
  for (auto const& [f, theirs] : given.stored()) {
    Feature& mine = known[f];
    mine.is_double |= theirs.is_double && !mine.categorical;
    if (!mine.name.empty() && !theirs.name.empty() && mine.name != theirs.name)
      fail("feature ", f, " is '", theirs.name, "' in the data, but '", mine.name, "' in the model");
    if (!mine.unit.empty() && !theirs.unit.empty() && mine.unit != theirs.unit)
      fail("feature ", f, " is in ", theirs.unit, " in the data, but in ", mine.unit, " in the model");
    bool const scaled_otherwise = !theirs.scaling.is_identity() && !same_scaling(mine.scaling, theirs.scaling);
    if (scaled_otherwise || (theirs.categorical && !mine.categorical))
      fail("feature ", f, " has another scaling or type in the data than in the model");
    std::size_t const common = std::min(mine.categories.size(), theirs.categories.size());
    if (!std::equal(mine.categories.begin(), mine.categories.begin() + std::ptrdiff_t(common),
                    theirs.categories.begin()))
      fail("feature ", f, " numbers its categories otherwise in the data than in the model");
    if (common > 0 && theirs.categories.size() > common) mine.categories = theirs.categories;
  }
  return known;
}

/// All ranks' features, in rank order.
FeatureList gathered(FeatureList mine, Communicator const& ranks) {
  if (ranks.size() == 1) return mine;
  Model carrier;
  carrier.features = std::move(mine);
  carrier.outputs.resize(1);
  carrier.intercepts.resize(1);
  FeatureList all;
  for (std::string const& bytes : Access::transport(ranks)->gather(carrier.features.empty() ? "" : to_bytes(carrier))) {
    if (bytes.empty()) continue;
    FeatureList const theirs = from_bytes(bytes).features;
    for (auto const& [f, feature] : theirs.stored()) all[all.size() + f] = feature;
    all.resize(all.size() + theirs.size());
  }
  return all;
}

/// Whether adding a constant to the labels only adds it to the predictions.
bool shifts_with_labels(Parameters const& p) {
  for (char const* name : {"squarederror", "absoluteerror", "pseudohubererror", "quantileerror", "expectileerror"})
    if (p.objective == text("reg:", name)) return p.base_score.empty();
  return false;
}

/// The numbers of all ranks, ascending and distinct.
std::vector<std::int32_t> united(std::vector<std::int32_t> numbers, Communicator const& ranks) {
  if (auto* transport = Access::transport(ranks)) {
    std::string all;
    for (std::string const& bytes :
         transport->gather({reinterpret_cast<char const*>(numbers.data()), 4 * numbers.size()}))
      all += bytes;
    numbers.resize(all.size() / 4);
    all.copy(reinterpret_cast<char*>(numbers.data()), all.size());
  }
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

}  // namespace

template <class Exec>
Rows<Exec>::Rows(Exec const& exec, Dataset<Exec> const& dataset, Model const* describing, Values values,
                 Parameters const* training) {
  if (training) memory = RowMemory<Exec>(*training);
  given = Access::parts(dataset);
  given.communicator.together([&] { first_rows_ = join_batches(exec, given, values, memory); });
  x.raw = given.x.matrix;
  if (describing) missing_values = describing->missing_values;
  if (training && !training->missing.empty()) missing_values = training->missing;
  Region const region("kermes::read_rows");
  Communicator const& ranks = given.communicator;
  targets.rows = x.raw.rows;
  targets.ranks = ranks.over_rows();
  targets.first_row = sum_over_lower_ranks(targets.ranks, {targets.rows})[0];
  targets.global_rows = combined(targets.ranks, Combine::sum, targets.rows);
  ranks.together([&] {
    check_shapes(given);
    if (x.raw.form == Matrix::Form::sparse) check_sparse(exec, x.raw, targets.first_row);
  });
  any_rank_streams_ = combined(ranks, Combine::max, is_streamed());
  agree_on_shapes();
  describe(describing);
  list_occurring(exec);
  code_columns(exec);
  mean_emphasis = read_weights(exec, given, memory, targets);
  emphases = targets.weights();
  // A smooth model reads its labels itself, as doubles.
  if (training ? training->booster == "smooth" : describing && describing->is_smooth()) return;
  if (training && !describing && shifts_with_labels(*training) && !given.base_margins.matrix.columns)
    centre_labels(exec, given, targets, outputs);
  read_targets(exec, given, outputs, memory, targets);
}

/// Training then costs what the entries do, however many features there are.
template <class Exec>
void Rows<Exec>::list_occurring(Exec const& exec) {
  bool const is_sparse = x.raw.form == Matrix::Form::sparse && targets.rows > 0;
  auto const offset = [&](std::int64_t row) {
    return indices_on_host(exec, x.raw.offsets, x.raw.offset_type, row, 1)[0];
  };
  entries = is_sparse ? offset(targets.rows) - offset(0) : targets.rows * x.raw.columns;
  if (combined(targets.ranks, Combine::sum, entries) >= x.raw.columns) return;
  std::vector<std::int64_t> mine;
  if (is_sparse) mine = indices_on_host(exec, x.raw.indices, x.raw.index_type, offset(0), entries);
  mine.push_back(0);  // so that the list is never empty
  occurring_ = united({mine.begin(), mine.end()}, targets.ranks);
  device_occurring_ = to_device(exec, "kermes::occurring_features", occurring_);
  x.occurring = device_occurring_.data();
  x.occurring_count = int(occurring_.size());
}

template <class Exec>
int Rows<Exec>::column_of(int feature) const {
  return x.occurring ? int(std::lower_bound(occurring_.begin(), occurring_.end(), feature) - occurring_.begin())
                     : feature;
}

template <class Exec>
void Rows<Exec>::code_columns(Exec const& exec) {
  std::vector<Scaling> scalings(x.columns());
  std::vector<std::uint8_t> doubles(x.columns());
  for (int column = 0; column < x.columns(); ++column) {
    scalings[column] = feature(column).scaling;
    doubles[column] = feature(column).is_double;
  }
  if (!std::all_of(scalings.begin(), scalings.end(), [](Scaling const& scaling) { return scaling.is_identity(); })) {
    scalings_ = to_device(exec, "kermes::scalings", scalings);
    x.scalings = scalings_.data();
  }
  doubles_ = to_device(exec, "kermes::double_columns", doubles);
  x.doubles = doubles_.data();
  if (missing_values.empty()) return;
  markers_ =
      to_device(exec, "kermes::missing_markers", marker_words(missing_values, name_counts(features, first_feature)));
  x.unmarked = {int(markers_.size()), markers_.data()};
}

template <class Exec>
void Rows<Exec>::mark_doubles(Exec const& exec, std::vector<std::uint8_t> const& flags) {
  std::vector<std::int32_t> marked;
  for (int column = 0; column < x.columns(); ++column)
    if (flags[column]) marked.push_back(first_feature + feature_of(column));
  for (int const f : united(marked, given.communicator.over_columns())) features[f].is_double = true;
  copy<typename Exec::memory_space, Kokkos::HostSpace>(exec, doubles_.data(), flags.data(), flags.size());
  wait_for(exec);
}

/// A rank without rows takes the others' shapes, and a sparse matrix their width.
template <class Exec>
void Rows<Exec>::agree_on_shapes() {
  Communicator const& ranks = given.communicator;
  Matrix &y = given.y.matrix, &base = given.base_margins.matrix;
  bool const has_rows = targets.rows > 0;
  std::int64_t most[] = {x.raw.columns, y.columns, given.groups.matrix.given(), given.row_ids.matrix.given(),
                         base.columns};
  if (!has_rows && targets.global_rows > 0) std::fill_n(most, std::size(most), 0);
  combine(targets.ranks, Combine::max, most, std::size(most));
  std::int64_t const rows = combined(ranks.over_columns(), Combine::max, targets.rows);
  ranks.together([&] {
    if (targets.rows != rows)
      fail("with columns split, all ranks hold all rows, but one has ", targets.rows, " and another ", rows);
    if (targets.global_rows == 0) fail("x has no rows");
    if (most[1] == 0) fail("y has no columns");
    if (!has_rows) return;
    if (x.raw.form != Matrix::Form::sparse && x.raw.columns != most[0])
      fail("x has ", x.raw.columns, " columns on rank ", ranks.rank(), ", but ", most[0], " on another");
    if (y.columns != most[1])
      fail("y has ", y.columns, " columns on rank ", ranks.rank(), ", but ", most[1], " on another");
    if (given.groups.matrix.given() != bool(most[2]) || given.row_ids.matrix.given() != bool(most[3]) ||
        base.columns != most[4])
      fail("rank ", ranks.rank(), " lacks the groups, row ids or base margins that another has");
  });
  x.raw.columns = int(most[0]);
  y.columns = int(most[1]);
  base.columns = int(most[4]);
  if (most[2] && !has_rows) given.groups.matrix = strided_matrix<int>(nullptr, 0, 1, 1, 0);
}

template <class Exec>
void Rows<Exec>::describe(Model const* model) {
  Communicator const& ranks = given.communicator;
  Communicator const over_columns = ranks.over_columns();
  bool const is_sparse = combined(ranks, Combine::max, x.raw.form == Matrix::Form::sparse);
  // A sparse matrix may end before its last features.
  auto const described = int(model && over_columns.size() == 1 ? model->features.size() : given.features.size());
  if (is_sparse) x.raw.columns = std::max(x.raw.columns, described);
  first_feature = int(sum_over_lower_ranks(over_columns, {x.raw.columns})[0]);
  features = given.features;
  outputs = given.outputs;
  ranks.together([&] {
    if (!features.empty() && int(features.size()) != x.raw.columns &&
        !(is_sparse && int(features.size()) < x.raw.columns && model))
      fail(features.size(), " features are described, but x has ", x.raw.columns, " columns");
    if (!outputs.empty() && int(outputs.size()) != given.y.matrix.columns)
      fail(outputs.size(), " outputs are described, but y has ", given.y.matrix.columns, " columns");
  });
  features.resize(x.raw.columns);
  outputs.resize(given.y.matrix.columns);
  features = gathered(std::move(features), over_columns);
  ranks.together([&] {
    if (features.empty()) fail("x has no columns");
    if (!model) return;
    if (features.size() != model->features.size())
      fail("x has ", features.size(), " columns, but the model has ", model->features.size(), " features");
    features = merged(model->features, features);
    for (std::size_t k = 0; k < std::min(outputs.size(), model->outputs.size()); ++k) {
      if (!outputs[k].scaling.is_identity() && !same_scaling(outputs[k].scaling, model->outputs[k].scaling))
        fail("output ", k, " has another scaling in the data than in the model");
      outputs[k] = model->outputs[k];
    }
  });
}

template <class Exec>
std::string Rows<Exec>::column_name(int column) const {
  std::string const& name = feature(column).name;
  return text("column ", first_feature + feature_of(column), name.empty() ? "" : " ('" + name + "')");
}

template <class Exec>
Table<float, Exec> Rows<Exec>::starting_margins(Exec const& exec, Model const& model) const {
  Table<float, Exec> margins;
  given.communicator.together([&] {
    margins = memory.template table<float>(exec, "kermes::margins", model.margins(), targets.rows);
    start_margins(exec, given.base_margins.matrix, model.intercepts, targets, margins);
  });
  return margins;
}

template <class Exec>
Table<float, Exec> Rows<Exec>::margins_of(Exec const& exec, Model const& model) const {
  Table<float, Exec> const margins = starting_margins(exec, model);
  add_trees(exec, model, trees_of(model), margins);
  return margins;
}

template <class Exec>
void Rows<Exec>::add_trees(Exec const& exec, Model const& model, TreeList const& trees,
                           Table<float, Exec> const& margins) const {
  if (trees.empty()) return;
  ForestStorage<Exec> const forest(exec, model, trees);
  auto const add = [&] {
    for_each_batch(exec, x, [&](CodedMatrix const& batch, std::int64_t first) {
      add_to_margins(exec, forest, batch.raw, given.communicator, margins.data() + first, targets.rows);
    });
  };
  any_rank_streams_ ? given.communicator.together(add) : add();
  wait_for(exec);
}

#define KERMES_INSTANTIATE(Exec) template struct Rows<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
