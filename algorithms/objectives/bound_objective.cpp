#include "objectives/bound_objective.hpp"

#include <algorithm>
#include <kermes/detail/inference/link.hpp>

namespace kermes::detail {
namespace {

constexpr double min_share = 1e-6;

double inverse_softplus(double gap) { return gap + log(-expm1(-gap)); }

std::vector<double> checked_base_score(LossSettings const& settings, int margins) {
  std::vector<double> values = settings.base_score;
  if (values.size() == 1) values.resize(margins, settings.base_score[0]);
  if (int(values.size()) != margins)
    fail("base_score has ", values.size(), " values, but the model has ", margins, " outputs; give one, or one each");
  for (double const value : values) {
    if (!is_finite(narrow(value))) fail("base_score is ", value, ", but must be finite as a float");
    if (settings.link == Link::sigmoid && (value < 0 || value > 1))
      fail("base_score is ", value, ", but ", settings.name, " needs one from 0 to 1");
    if (settings.link == Link::exp && value <= 0)
      fail("base_score is ", value, ", but ", settings.name, " needs one above 0");
  }
  return values;
}

template <class Exec>
void spread(Exec const& exec, Array<double, Exec> const& values, Table<float, Exec> const& margins) {
  for_each(
      exec, "kermes::spread_margins", std::int64_t(margins.extent(1)), KOKKOS_LAMBDA(std::int64_t row) {
        for (std::size_t k = 0; k < values.size(); ++k) margins(k, row) = float(values(k));
      });
}

template <class Exec>
struct GradientPart {
  Table<Gradient, Exec> gradients;

  KOKKOS_INLINE_FUNCTION double operator()(int part, std::int64_t row) const {
    return part % 2 == 0 ? gradients(part / 2, row).g : gradients(part / 2, row).h;
  }
};

}  // namespace

template <class Exec>
std::vector<float> BoundObjective<Exec>::intercepts(Exec const& exec) {
  auto const margins =
      settings_.base_score.empty() ? estimate(exec) : margins_of(checked_base_score(settings_, margins_));
  return {margins.begin(), margins.end()};
}

template <class Exec>
std::vector<double> BoundObjective<Exec>::margins_of(std::vector<double> values) const {
  for (std::size_t k = values.size(); k-- > 0;) {
    double& value = values[k];
    if (link() == Link::sigmoid) value = -log(1 / std::clamp(value, min_share, 1 - min_share) - 1) + 0.0;
    if (link() == Link::exp) value = log(value > 0 ? value : min_share);
    if (link() == Link::expectiles && k > 0)
      value = inverse_softplus(std::max(value - values[k - 1] - min_expectile_gap, min_expectile_gap));
  }
  return values;
}

template <class Exec>
std::vector<double> BoundObjective<Exec>::newton_step(Exec const& exec, std::vector<double> start) {
  auto const margins = make_table<float>(exec, "kermes::starting_margins", margins_, targets_.rows);
  auto const gradients = make_table<Gradient>(exec, "kermes::starting_gradients", margins_, targets_.rows);
  auto const values = to_device(exec, "kermes::start", start);
  spread(exec, values, margins);
  this->gradients(exec, margins, 0, gradients);
  auto const sums = ExactSums<Exec>(exec, targets_.ranks, 2 * margins_)(exec, "kermes::gradient_sums", targets_.rows,
                                                                        GradientPart<Exec>{gradients});
  for (std::size_t k = 0; k < start.size(); ++k)
    if (sums[2 * k + 1] > 0) start[k] -= sums[2 * k] / sums[2 * k + 1];
  return start;
}

#define KERMES_INSTANTIATE(Exec) template class BoundObjective<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
