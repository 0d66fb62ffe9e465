#include "training/bin_edges.hpp"

#include <algorithm>

#include "binning/cuts.hpp"
#include "training/column_sampler.hpp"

namespace kermes::detail {
namespace {

constexpr std::int64_t sample_per_bin = 256, smallest_sample = 65536, max_keys_at_once = 1 << 24;

SampleRule sample_rule(std::int64_t present, std::int64_t sample, int max_bin) {
  double const share = double(sample) / double(std::max(present, sample));
  // With the values of two bins, a row is sure of a bin of its own.
  return {std::int64_t(share * 0x1p32), std::max<std::int64_t>(1, 2 * std::min(present, sample) / max_bin)};
}

/// `cuts` begins at the first of the columns.
template <class Key, class Exec>
void cut_columns(Exec const& exec, ColumnSampler<Exec>& sampler, ColumnRange columns, bool samples_all,
                 std::vector<std::int64_t> const& offsets, Cuts const& cuts, SortedColumns<Exec, Key>& sorted) {
  int const width = columns.end - columns.begin;
  sampler.take(exec, columns, FewValues<Key>(), false, sorted);
  if (!samples_all) {
    // A sample can miss the rare values of a column that has few.
    std::vector<std::int64_t> room(&offsets[columns.begin], &offsets[columns.end] + 1);
    for (std::int64_t& offset : room) offset -= offsets[columns.begin];
    auto const keys = make_array<Key>(exec, "kermes::few_values", room.back());
    auto const device_room = to_device(exec, "kermes::few_value_offsets", room);
    FewValues<Key> const few{keys.data(), device_room.data(), cuts.counts, columns.begin};
    for_each(exec, "kermes::list_few_values", width, ListFewValues<Key>{sorted.view(), sampler.rules(), few});
    std::vector<std::int32_t> const counts = to_host(exec, few.counts, width);
    if (*std::max_element(counts.begin(), counts.end()) >= 0 && sampler.finds_more(exec, columns, few))
      sampler.take(exec, columns, few, false, sorted);
  }
  for_each(exec, "kermes::choose_cuts", width, ChooseCuts<Key>{sorted.view(), cuts});
}

}  // namespace

template <class Exec>
BinEdges<Exec>::BinEdges(Exec const& exec, Rows<Exec> const& rows, ColumnSurvey const& survey, int max_bin) {
  Region const region("kermes::find_bin_edges");
  int const count = rows.x.columns();
  std::int64_t const sample = std::max(smallest_sample, sample_per_bin * max_bin);
  std::vector<SampleRule> rules(count);
  std::vector<std::uint8_t> is_wide(count);
  offsets.resize(count + 1);
  doubles.resize(count);
  for (int c = 0; c < count; ++c) {
    offsets[c + 1] = offsets[c];
    if (rows.feature(c).categorical) continue;
    // At 256 bins, missing values take one of them, so that a bin still fits a byte.
    int const bins = max_bin - (max_bin == 256 && survey.present[c] < rows.targets.weighted_rows);
    offsets[c + 1] += std::min<std::int64_t>(survey.present[c], bins);
    rules[c] = sample_rule(survey.present[c], sample, max_bin);
    doubles[c] = rows.feature(c).is_double || survey.extremes[c].rounding == Extremes::overflows;
    is_wide[c] = survey.extremes[c].rounding != Extremes::exact;
  }
  wide_keys = make_array<std::uint64_t>(exec, "kermes::wide_cuts", offsets.back());
  keys = make_array<std::uint32_t>(exec, "kermes::cuts", offsets.back());
  auto const device_offsets = to_device(exec, "kermes::cut_offsets", offsets);
  auto const device_counts = make_array<std::int32_t>(exec, "kermes::cut_counts", count);
  auto const device_doubles = to_device(exec, "kermes::double_columns", doubles);
  auto const device_is_wide = to_device(exec, "kermes::wide_columns", is_wide);

  std::int64_t const keys_at_once =
      rows.memory.has_budget() ? std::min(rows.memory.budget() / 16, max_keys_at_once) : max_keys_at_once;
  CodedMatrix unrounded = rows.x;
  unrounded.doubles = device_is_wide.data();
  ColumnSampler<Exec> sampler(exec, rows, unrounded, rules);
  SortedColumns<Exec, std::uint32_t> narrow_sample;
  SortedColumns<Exec, std::uint64_t> wide_sample;
  for (int first = 0, end = 0; first < count; first = end) {
    bool wide = false, samples_all = true;
    for (std::int64_t taken = 0; end < count && taken < keys_at_once; ++end) {
      taken += std::min(survey.present[end], sample);
      wide |= is_wide[end] != 0;
      samples_all &= survey.present[end] <= sample;
    }
    Cuts const cuts{device_offsets.data() + first, wide_keys.data(), keys.data(), device_counts.data() + first,
                    device_doubles.data() + first};
    if (wide)
      cut_columns(exec, sampler, {first, end}, samples_all, offsets, cuts, wide_sample);
    else
      cut_columns(exec, sampler, {first, end}, samples_all, offsets, cuts, narrow_sample);
  }
  counts = to_host(exec, device_counts);
  doubles = to_host(exec, device_doubles);
}

#define KERMES_INSTANTIATE(Exec) template struct BinEdges<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
