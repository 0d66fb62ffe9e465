#include <algorithm>
#include <map>

#include "training/smooth/growth.hpp"

namespace kermes::detail {
namespace {

void add_monomials(Basis& basis, Basis::Powers& powers, int axis, int degree) {
  for (int power = degree; power >= (axis + 1 < basis.axes() ? 0 : degree); --power) {
    powers[axis] = std::uint8_t(power);
    if (axis + 1 < basis.axes())
      add_monomials(basis, powers, axis + 1, degree - power);
    else
      basis.add(powers);
  }
}

/// The mean square of a monomial over a box, less what its divisors explain: that of monic Legendre polynomials.
double own_variance(Basis::Powers const& powers) {
  double variance = 1;
  for (int const power : powers)
    for (int n = 1; n <= power; ++n) variance *= n * n / (4.0 * n * n - 1);
  return variance;
}

/// The terms that the basis lacks, the most useful first.
std::vector<Basis::Powers> ranked_terms(Probes const& probes, Basis const& basis, int max_degree) {
  std::map<Basis::Powers, double> gains;
  for (int power = 1, at = 0; power <= Probes::max_power; ++power)
    for (int axis = 0; axis < basis.axes(); ++axis)
      for (int term = 0; term < basis.size(); ++term, ++at) {
        if (basis.degree(term) + power > max_degree) continue;
        Basis::Powers monomial = basis.powers(term);
        monomial[axis] = std::uint8_t(monomial[axis] + power);
        double gain = (probes.strengths[at] + 1e-12) / own_variance(monomial);
        // Leaves are smaller than the root, and there the higher degrees have shrunk the most.
        for (int degree = basis.degree(term) + power; degree > 0; --degree) gain *= 0.25;
        gains[monomial] = gain;
      }
  std::vector<std::pair<double, Basis::Powers>> ranked;
  ranked.reserve(gains.size());
  for (auto const& [monomial, gain] : gains) ranked.emplace_back(-gain, monomial);
  std::sort(ranked.begin(), ranked.end());
  // Only the best can win, so only theirs is the price of missing divisors worked out.
  ranked.resize(std::min<std::size_t>(ranked.size(), 4 * max_leaf_terms));
  for (auto& [cost, monomial] : ranked)
    cost /= double(std::max<std::size_t>(basis.missing_divisors(monomial).size(), 1));
  std::sort(ranked.begin(), ranked.end());
  std::vector<Basis::Powers> monomials;
  monomials.reserve(ranked.size());
  for (auto& [cost, monomial] : ranked) monomials.push_back(std::move(monomial));
  return monomials;
}

}  // namespace

RowFilter sample_of(RowLists const& lists, int list, std::int64_t wanted) {
  RowFilter filter{list};
  if (wanted < lists.counts[list]) filter.max_key = std::uint32_t(0x1p32 * double(wanted) / double(lists.counts[list]));
  return filter;
}

Basis whole_degrees(int axes, int max_degree) {
  Basis basis(axes, max_degree);
  std::int64_t whole = axes + 1;
  for (int degree = 2; degree <= max_degree && axes > 0; ++degree) {
    whole = whole * (axes + degree) / degree;
    if (whole > max_leaf_terms) break;
    Basis::Powers powers(axes);
    add_monomials(basis, powers, 0, degree);
    basis.end_grade();
  }
  return basis;
}

Basis choose_terms(ListKernels& kernels, RowLists const& all, int axes, int max_degree) {
  int const affordable = std::clamp(14 * axes, 84, max_leaf_terms);
  std::int64_t whole = 1;
  for (int degree = 1; degree <= max_degree; ++degree) whole = whole * (axes + degree) / degree;
  if (whole <= affordable) return whole_degrees(axes, max_degree);

  Basis basis(axes, max_degree);
  RowLists const sample = kernels.select(all, {sample_of(all, 0, 64 * affordable)});
  int const max_terms = int(std::min<std::int64_t>(affordable, sample.counts[0] / Basis::rows_per_term));
  while (basis.size() < max_terms && int(basis.grade_ends().size()) < max_grades) {
    int const before = basis.size(), grades_left = max_grades - int(basis.grade_ends().size());
    int const goal =
        std::min(std::max(before + before / 2, before + (max_terms - before) / (grades_left * grades_left)), max_terms);
    for (Basis::Powers const& monomial : ranked_terms(kernels.probe(sample, basis), basis, max_degree)) {
      auto const missing = basis.missing_divisors(monomial);
      if (basis.size() + int(missing.size()) > max_terms) continue;
      for (Basis::Powers const& divisor : missing) basis.add(divisor);
      if (basis.size() >= goal) break;
    }
    if (basis.size() == before) break;
    basis.end_grade();
  }
  return basis;
}

}  // namespace kermes::detail
