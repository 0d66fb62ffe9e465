#include "training/quantizer.hpp"

#include "tree/quantize.hpp"
#include "tree/row_sampling.hpp"

namespace kermes::detail {
namespace {

template <class Exec>
RowBlocks streaming_blocks(Exec const& exec, std::int64_t rows, int gradient_columns) {
  return RowBlocks::of(exec, rows, gradient_columns, Tuning<Exec>::min_streamed_rows, 1 << 20);
}

}  // namespace

template <class Exec>
Quantizer<Exec>::Quantizer(Exec const& exec, Targets<Exec> const& targets, RowMemory<Exec>& memory,
                           int max_gradient_columns, bool fit_16_bits)
    : rows_(targets.rows),
      weights_(targets.weights()),
      fit_16_bits_(fit_16_bits),
      combine_(targets.ranks),
      counts_(make_array<std::int64_t>(exec, "kermes::exponent_counts",
                                       std::size_t(max_gradient_columns) * exponent_counts)),
      packed_(memory.template array<PackedGradient>(exec, "kermes::pairs", max_gradient_columns * rows_)),
      units_(make_array<Units>(exec, "kermes::units", max_gradient_columns)),
      totals_(make_array<Sums>(exec, "kermes::totals", max_gradient_columns)),
      saw_non_finite_(make_array<std::int32_t>(exec, "kermes::saw_non_finite", 1)) {
  fill(exec, counts_, 0);
  fill(exec, saw_non_finite_, 0);
}

template <class Exec>
GradientColumns Quantizer<Exec>::operator()(Exec const& exec, Gradient const* gradients, int count) {
  Region const region("kermes::quantize_gradients");
  GradientColumns const gradient_columns{rows_, gradients, packed_.data(), units_.data()};
  RowBlocks const blocks = streaming_blocks(exec, rows_, count);
  for_each_team(exec, "kermes::count_exponents", blocks.teams(), CountExponents{blocks, gradients, weights_, counts_});
  combine_(exec, Combine::sum, counts_.data(), std::size_t(count) * exponent_counts);
  for_each_team(exec, "kermes::choose_units", count,
                ChooseUnits{counts_, fit_16_bits_, units_, totals_, saw_non_finite_});
  for_each_team(exec, "kermes::quantize", blocks.teams(), Quantize{blocks, gradient_columns, totals_});
  combine_(exec, Combine::sum, &totals_.data()->g, 2 * std::size_t(count));
  return gradient_columns;
}

template <class Exec>
void Quantizer<Exec>::require_finite(Exec const& exec) const {
  if (to_host(exec, saw_non_finite_)[0])
    fail(
        "a gradient or hessian is not finite: the margins have diverged, or labels times weights pass the range of "
        "a float; lower eta, set max_delta_step, or scale the labels");
}

template <class Exec>
RowSampler<Exec>::RowSampler(Exec const& exec, Targets<Exec> const& targets, RowMemory<Exec>& memory,
                             Parameters const& parameters, int margins)
    : targets_(targets), fraction_(parameters.subsample), margins_(margins), combine_(targets.ranks) {
  if (fraction_ == 1) return;
  sampled_ = memory.template array<Gradient>(exec, "kermes::sampled_gradients", margins * targets.rows);
  if (parameters.sampling_method == "uniform") return;
  size_counts_ = make_array<std::int64_t>(exec, "kermes::size_counts", GradientSizes::buckets);
  size_threshold_ = make_array<double>(exec, "kermes::size_threshold", 1);
}

template <class Exec>
Gradient const* RowSampler<Exec>::operator()(Exec const& exec, Gradient const* gradients, Random random) {
  if (fraction_ == 1) return gradients;
  Region const region("kermes::sample_rows");
  GradientSizes const size{gradients, targets_.rows, margins_};
  if (size_counts_.size() > 0) {
    RowBlocks const blocks = streaming_blocks(exec, targets_.rows, 1);
    fill(exec, size_counts_, 0);
    for_each_team(exec, "kermes::count_sizes", blocks.teams(), CountSizes{blocks, size, size_counts_});
    combine_(exec, Combine::sum, size_counts_.data(), size_counts_.size());
    for_each(exec, "kermes::choose_size_threshold", 1,
             ChooseSizeThreshold{size_counts_, fraction_ * double(targets_.weighted_rows), size_threshold_});
  }
  SampleRows const kernel{size, targets_.ids(), random, fraction_, size_threshold_.data(), sampled_.data()};
  if (kernel.size_threshold || margins_ > 1)
    for_each(exec, "kermes::sample_rows", targets_.rows, kernel);
  else
    for_each<true>(exec, "kermes::sample_rows", targets_.rows, SampleRowsEvenly{kernel});
  return sampled_.data();
}

#define KERMES_INSTANTIATE(Exec)  \
  template class Quantizer<Exec>; \
  template class RowSampler<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
