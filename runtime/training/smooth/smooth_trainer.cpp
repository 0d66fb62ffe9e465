#include "training/smooth/smooth_trainer.hpp"

#include <algorithm>
#include <numeric>

#include "backend/largest.hpp"
#include "numerics/exact_sums.hpp"
#include "prediction/placed_smooth.hpp"
#include "smooth/update_rows.hpp"
#include "training/smooth/count_copies.hpp"
#include "training/smooth/growth.hpp"

namespace kermes::detail {

template <class Exec>
SmoothTrainer<Exec>::SmoothTrainer(Exec const& exec, Communicator const& ranks, Table<double, Exec> const& values,
                                   SmoothModel start, SmoothSettings settings)
    : exec_(exec),
      ranks_(ranks),
      values_(values),
      model_(std::move(start)),
      settings_(std::move(settings)),
      table_{values.data(), int(model_.inputs.size()), model_.numeric_inputs(),
             int(values.extent(1) - model_.inputs.size()) - 2},
      keys_(make_array<std::uint32_t>(exec, "kermes::row_keys", values.extent(0))),
      scanner_(exec, ranks, table_, keys_.data()) {
  merge_copies();
  if (all_.counts[0] == 0) fail("there are no rows with a weight above 0");
  std::vector<Extent> const extents = scanner_.extents(all_);
  labels_.assign(extents.begin() + table_.inputs, extents.end());
  judge_.emplace(table_.inputs, labels_, settings_.tolerances);

  widen_ranges(model_, extents);
  for (int j = table_.axes; j < table_.inputs; ++j) rank_categories(j, extents[j]);

  next_ = make_array<double>(exec, "kermes::next_residuals", all_.offsets[1] * (table_.outputs + 1));
  for (int tree = 0; tree < int(model_.trees.size()); ++tree) {
    errors_ = errors_after(tree);
    keep_residuals();
  }
}

template <class Exec>
void SmoothTrainer<Exec>::merge_copies() {
  auto const rows = std::int64_t(values_.extent(0));
  auto const hashes = make_array<std::uint64_t>(exec_, "kermes::row_hashes", rows);
  for_each(exec_, "kermes::hash_rows", rows, HashRows{table_, hashes.data()});
  auto const copies = to_device(exec_, "kermes::row_copies", count_copies(ranks_, to_host(exec_, hashes)));
  auto const numbers = make_array<std::int32_t>(exec_, "kermes::row_lists", rows);
  for_each(exec_, "kermes::merge_rows", rows,
           MergeRows{table_, copies.data(), settings_.seed, keys_.data(), numbers.data()});
  all_ = scanner_.select({shared_rows(numbers), {0, rows}, {rows}}, {{0, table_.weight_column(), 0x1p-1022}});
}

/// Categories are ranked by their mean label, so that a threshold on the rank parts those that differ.
template <class Exec>
void SmoothTrainer<Exec>::rank_categories(int input, Extent const& codes) {
  int const count = int(codes.high) + 1;
  std::vector<double> frames;
  frames.reserve(2 * table_.outputs);
  for (int k = 0; k < table_.outputs; ++k) frames.push_back(labels_[k].low);
  for (int k = 0; k < table_.outputs; ++k) frames.push_back(labels_[k].high - labels_[k].low);
  auto const placed = to_device(exec_, "kermes::label_frames", frames);
  auto const words = make_array<std::int64_t>(exec_, "kermes::category_sums", 2 * count);
  fill(exec_, words, 0);
  for_each(exec_, "kermes::sum_by_category", all_.offsets[1],
           SumByCategory{table_, all_.rows.get(), input, placed.data(), placed.data() + table_.outputs, words.data()});
  auto sums = to_host(exec_, words);
  combine(ranks_, Combine::sum, sums.data(), sums.size());
  std::vector<std::pair<double, int>> means;
  for (int code = 0; code < count; ++code)
    if (sums[2 * code] > 0) means.emplace_back(double(sums[2 * code + 1]) / double(sums[2 * code]), code);
  std::sort(means.begin(), means.end());

  std::vector<std::int32_t>& ranks = model_.inputs[input].category_ranks;
  if (model_.trees.empty()) ranks.clear();
  ranks.resize(std::max<std::size_t>(ranks.size(), count), -1);
  int next = *std::max_element(ranks.begin(), ranks.end()) + 1;
  for (auto const& [mean, code] : means)
    if (ranks[code] < 0) ranks[code] = next++;
  auto const placed_ranks = to_device(exec_, "kermes::category_ranks", ranks);
  for_each(exec_, "kermes::rank_categories", std::int64_t(values_.extent(0)),
           RankCategories{table_, input, int(ranks.size()), placed_ranks.data()});
  wait_for(exec_);
}

template <class Exec>
typename SmoothTrainer<Exec>::Errors SmoothTrainer<Exec>::errors_after(int tree) {
  Region const region("kermes::update_residuals");
  PlacedSmooth<Exec> const placed_tree(exec_, SmoothPacker(model_, tree, tree + 1));
  std::int64_t const rows = all_.offsets[1];
  for_each<true>(exec_, "kermes::subtract_tree", rows,
                 SubtractTree{table_, all_.rows.get(), placed_tree.packed(), next_.data()});

  Errors errors;
  std::vector<double> scales;
  RowErrors const of_rows{table_, all_.rows.get(), next_.data()};
  for (int k = 0; k < table_.outputs; ++k) {
    std::int64_t const bits = largest_of(exec_, "kermes::largest_error", rows, RowErrorBits{of_rows, k});
    errors.max.push_back(bits_as<double>(combined(ranks_, Combine::max, bits)));
    scales.push_back(1 / std::max(errors.max[k], 0x1p-1000));
  }
  scales.push_back(1 / labels_.back().high);
  auto const placed = to_device(exec_, "kermes::error_scales", scales);
  auto const sums = ExactSums<Exec>(exec_, ranks_, table_.outputs + 1)(exec_, "kermes::sum_errors", rows,
                                                                       SquaredRowErrors{of_rows, placed.data()});
  for (int k = 0; k < table_.outputs; ++k) errors.rms.push_back(square_root(sums[k] / sums.back()) / scales[k]);
  return errors;
}

template <class Exec>
void SmoothTrainer<Exec>::keep_residuals() {
  for_each(exec_, "kermes::keep_residuals", all_.offsets[1], KeepResiduals{table_, all_.rows.get(), next_.data()});
  wait_for(exec_);
}

template <class Exec>
bool SmoothTrainer<Exec>::step() {
  bool const is_first = model_.trees.empty();
  bool is_accurate = !is_first;
  for (int k = 0; is_accurate && k < table_.outputs; ++k) is_accurate = errors_.max[k] <= judge_->accuracy(k);
  if (is_accurate) return false;

  SmoothTree& tree = model_.trees.emplace_back(grow_smooth_tree(scanner_, *judge_, all_, table_.axes, settings_));
  Errors const errors = errors_after(int(model_.trees.size()) - 1);
  double gain = 0;  // in bits, over the outputs
  for (int k = 0; !is_first && k < table_.outputs; ++k) {
    double const floor = judge_->accuracy(k) / 64;
    gain += rough_log2((errors_.rms[k] + floor) / (errors.rms[k] + floor));
  }
  if (!is_first && gain < 0.03 * table_.outputs) {
    model_.trees.pop_back();
    return false;
  }
  tree.rms_errors = errors.rms;
  tree.max_errors = errors.max;
  errors_ = errors;
  keep_residuals();
  return true;
}

#define KERMES_INSTANTIATE(Exec) template class SmoothTrainer<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
