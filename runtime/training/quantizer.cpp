#include "training/quantizer.hpp"

#include "tree/quantize.hpp"
#include "tree/row_sampling.hpp"

namespace kermes::detail {
namespace {

template <class Exec>
RowBlocks streaming_blocks(Exec const& exec, std::int64_t rows, int channels) {
  return RowBlocks::of(exec, rows, channels, on_host<Exec> ? 4096 : 1024, 1 << 20);
}

}  // namespace

template <class Exec>
Quantizer<Exec>::Quantizer(Exec const& exec, Targets<Exec> const& targets, int most_channels, bool fit_16_bits)
    : rows_(targets.rows),
      fit_16_bits_(fit_16_bits),
      combine_(targets.ranks),
      counts_(make_array<std::int64_t>(exec, "kermes::exponent_counts", std::size_t(most_channels) * 2 * exponents)),
      pairs_(make_array<Pair>(exec, "kermes::pairs", most_channels * rows_)),
      units_(make_array<Units>(exec, "kermes::units", most_channels)),
      totals_(make_array<Sums>(exec, "kermes::totals", most_channels)),
      saw_non_finite_(make_array<std::int32_t>(exec, "kermes::saw_non_finite", 1)) {
  fill(exec, counts_, 0);
  fill(exec, saw_non_finite_, 0);
}

template <class Exec>
Channels Quantizer<Exec>::operator()(Exec const& exec, Gradient const* gradients, int count) {
  Channels const channels{rows_, gradients, pairs_.data(), units_.data()};
  RowBlocks const blocks = streaming_blocks(exec, rows_, count);
  for_each_team(exec, "kermes::count_exponents", blocks.teams(), CountExponents{blocks, gradients, counts_.data()});
  combine_(exec, Combine::sum, counts_.data(), std::size_t(count) * 2 * exponents);
  for_each_team(exec, "kermes::choose_units", count,
                ChooseUnits{counts_.data(), fit_16_bits_, units_.data(), totals_.data(), saw_non_finite_.data()});
  for_each_team(exec, "kermes::quantize", blocks.teams(), Quantize{blocks, channels, totals_.data()});
  combine_(exec, Combine::sum, &totals_.data()->g, 2 * std::size_t(count));
  return channels;
}

template <class Exec>
void Quantizer<Exec>::require_finite(Exec const& exec) const {
  if (to_host(exec, saw_non_finite_)[0])
    fail(
        "a gradient or hessian is not finite: the margins have diverged, or labels times weights pass the range of "
        "a float; lower eta, set max_delta_step, or scale the labels");
}

template <class Exec>
RowSampler<Exec>::RowSampler(Exec const& exec, Targets<Exec> const& targets, Parameters const& parameters, int margins)
    : targets_(targets), fraction_(parameters.subsample), margins_(margins), combine_(targets.ranks) {
  if (fraction_ == 1) return;
  sampled_ = make_array<Gradient>(exec, "kermes::sampled_gradients", margins * targets.rows);
  if (parameters.sampling_method == "uniform") return;
  size_counts_ = make_array<std::int64_t>(exec, "kermes::size_counts", GradientSizes::buckets);
  size_threshold_ = make_array<double>(exec, "kermes::size_threshold", 1);
}

template <class Exec>
Gradient const* RowSampler<Exec>::operator()(Exec const& exec, Gradient const* gradients, Random random) {
  if (fraction_ == 1) return gradients;
  GradientSizes const size{gradients, targets_.rows, margins_};
  if (size_counts_.size() > 0) {
    RowBlocks const blocks = streaming_blocks(exec, targets_.rows, 1);
    fill(exec, size_counts_, 0);
    for_each_team(exec, "kermes::count_sizes", blocks.teams(), CountSizes{blocks, size, size_counts_.data()});
    combine_(exec, Combine::sum, size_counts_.data(), size_counts_.size());
    for_each(
        exec, "kermes::choose_size_threshold", 1,
        ChooseSizeThreshold{size_counts_.data(), fraction_ * double(targets_.global_rows), size_threshold_.data()});
  }
  for_each(exec, "kermes::sample_rows", targets_.rows,
           SampleRows{size, targets_.ids(), random, fraction_, size_threshold_.data(), sampled_.data()});
  return sampled_.data();
}

#define KERMES_INSTANTIATE(Exec)  \
  template class Quantizer<Exec>; \
  template class RowSampler<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
