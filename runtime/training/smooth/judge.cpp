#include "training/smooth/judge.hpp"

#include <algorithm>
#include <cmath>

namespace kermes::detail {

double rough_log2(double x) {
  int exponent = 0;
  double const fraction = std::frexp(x, &exponent) * std::sqrt(2.0), s = (fraction - 1) / (fraction + 1);
  return exponent - 0.5 + s * (2.885390 + s * s * (0.961797 + s * s * 0.577078));
}

double usable_radius(Extent const& extent) {
  return std::max({extent.radius(), 0x1p-44 * std::abs(extent.center()), 0x1p-800});
}

HeldOutLoss& HeldOutLoss::operator+=(HeldOutLoss const& other) {
  rows += other.rows;
  log_likelihood += other.log_likelihood;
  squares.resize(std::max(squares.size(), other.squares.size()));
  for (std::size_t k = 0; k < other.squares.size(); ++k) squares[k] += other.squares[k];
  return *this;
}

double HeldOutLoss::log_squares() const {
  double sum = 0;
  for (double const square : squares) sum += rough_log2(square);
  return sum;
}

Judge::Judge(int inputs, std::vector<Extent> const& labels, std::vector<double> const& tolerances)
    : inputs_(inputs), root_weight_(labels.back().high) {
  for (std::size_t k = 0; k + 1 < labels.size(); ++k) {
    double const size = std::max({-labels[k].low, labels[k].high, 0x1p-700});
    double const tolerance = tolerances.empty() ? 0 : std::min(tolerances[k], 4 * size);
    sizes_.push_back(size);
    tolerances_.push_back(tolerance);
    floors_.push_back(std::max(tolerance / 64 / size, 0x1p-50));
  }
}

Judge::Judge(int inputs, std::vector<Extent> const& labels, LocalTolerance tolerance)
    : Judge(inputs, labels, std::vector<double>()) {
  local_tolerance_ = std::move(tolerance);
  floors_.assign(floors_.size(), 0.25);  // an output that is within its tolerance has no say
}

double Judge::accuracy(Solution const& solution, int output, double share) const {
  if (!local_tolerance_) return accuracy(output, share);
  Extent const& labels = solution.extents[inputs_ + output];
  double const size = std::max({-labels.low, labels.high, 0x1p-700});
  return std::max(share * local_tolerance_(output, labels), 0x1p-46 * size);
}

double Judge::accuracy(int output, double share) const {
  return std::max(share * tolerances_[output], 0x1p-46 * sizes_[output]);
}

double Judge::radius(Solution const& solution, int output) const {
  return usable_radius(solution.extents[inputs_ + output]);
}

bool Judge::needs_held_out(Solution const& solution) const {
  // With many rows, each has little leverage and the residuals tell enough, unless the worst could be small enough.
  if (local_tolerance_ || solution.rows <= 32 * solution.terms) return true;
  for (int k = 0; k < outputs(); ++k) {
    double const rms = std::sqrt(solution.squares[(solution.grades - 1) * outputs() + k] / solution.weight);
    if (rms > 1e-9 && rms * radius(solution, k) > accuracy(k)) return false;
  }
  return true;
}

Fit Judge::operator()(Solution const& solution, Basis const& basis) const {
  double const root_weight = solution.extents[inputs_ + outputs()].high / root_weight_;
  double const weight = std::max(solution.weight * root_weight * root_weight, 0x1p-800);
  auto const rows = double(solution.rows);
  // A node's rows will grow by the overlap, and a leaf's worst error has been divided by its shape.
  double const share = solution.remainders ? 1.0 / 6 : 1.0 / 2;
  Fit best, fit;
  double best_score = 0;
  for (; fit.grade < solution.grades && !best.is_accurate; ++fit.grade) {
    double const spare = std::max(1 - 1.3 * basis.grade_ends()[fit.grade] / rows, 0.1);
    fit.loss = {solution.rows, {}, 0};
    fit.is_accurate = solution.worst != nullptr;
    for (int k = 0; k < outputs(); ++k) {
      int const at = fit.grade * outputs() + k;
      double const scale = radius(solution, k) / (local_tolerance_ ? accuracy(solution, k) : sizes_[k]);
      double const framed = solution.losses ? solution.losses[at] : solution.squares[at] / (spare * spare);
      double const variance = framed / solution.weight * scale * scale + floors_[k] * floors_[k];
      fit.loss.squares.push_back(variance * weight);
      // Under a tolerance, it is the worst row that decides how many of a leaf's states are answered.
      double const worst = local_tolerance_ && solution.worst ? solution.worst[at] * scale / 4 : 0;
      fit.loss.log_likelihood -= rows * rough_log2(std::max(variance, worst * worst + floors_[k] * floors_[k]));
      fit.is_accurate = fit.is_accurate && solution.worst[at] * radius(solution, k) <= accuracy(solution, k, share);
    }
    double const score = fit.loss.log_variance();
    if (fit.grade == 0 || fit.is_accurate || score < best_score - 2 / rows)
      std::tie(best, best_score) = std::pair(fit, score);
  }
  best.box.assign(solution.extents, solution.extents + inputs_);
  return best;
}

bool Judge::pays(HeldOutLoss const& parts, HeldOutLoss const& whole) const {
  double const luck = 4 * double(whole.squares.size()) / double(whole.rows);
  // The second test is for rows that an outlier hides from the first. Under a tolerance it counts for more, since one
  // bad row makes its whole leaf useless.
  return parts.log_squares() < whole.log_squares() - 0.015 - luck ||
         parts.log_variance() < whole.log_variance() - (local_tolerance_ ? 2 : 6) - luck;
}

std::vector<Fit> Judge::fit(ListKernels& kernels, RowLists const& lists, Basis const& basis, Scrutiny scrutiny) const {
  std::vector<Fit> fits(lists.size());
  kernels.fit(lists, basis,
              {scrutiny, [&](Solution const& solution) { return needs_held_out(solution); },
               [&](Solution const& solution) { fits[solution.list] = (*this)(solution, basis); }});
  return fits;
}

}  // namespace kermes::detail
