#include <algorithm>
#include <cmath>

#include "training/smooth/growth.hpp"

// A term that the earlier ones nearly explain gives a polynomial that is nearly zero on the rows. These are the few
// parts of the leverage that grow fast beside the rows, and all that a leaf needs to keep of it.
namespace kermes::detail {
namespace {

struct ThinTerm {
  int term;
  double thickness;  // as a share of what a box full of rows would give
  std::vector<double> guard;
};

/// How far a monomial, less what its divisors explain, reaches in a box that is full of rows.
double reach_in_full_box(Basis::Powers const& powers) {
  double reach = 1;
  for (int const power : powers)
    for (int n = 1; n <= power; ++n) reach *= n / (2.0 * n - 1);
  return reach;
}

/// The multiples of a thin term are thin too, and say something new only if they are much thinner than that.
bool explains(ThinTerm const& thin, int term, double thickness, Basis const& basis) {
  int multiplicity = max_leaf_degree;
  for (int axis = 0; axis < basis.axes(); ++axis)
    if (int const power = basis.powers(thin.term)[axis])
      multiplicity = std::min(multiplicity, basis.powers(term)[axis] / power);
  double expected = 1;
  for (int n = 0; n < multiplicity; ++n) expected *= thin.thickness;
  return multiplicity > 0 && (thin.thickness < 1e-4 || thickness > expected / 100);
}

/// Whether a guard depends on one axis alone, and so only says that the rows lie on a few planes of a grid.
bool marks_grid(std::vector<double> const& guard, Basis const& basis) {
  int const last = int(guard.size()) - 1, axis = basis.terms()[last].input;
  for (int term = 0; term <= last; ++term)
    if (std::abs(guard[term]) > 1e-3 && basis.powers(term)[axis] != basis.degree(term)) return false;
  return true;
}

/// Empty if the leaf has no use for it.
std::vector<double> guard_of(Solution const& solution, int term, Basis const& basis, int leaf_degree) {
  double const* const row = solution.cholesky + term * solution.stride;
  std::vector<double> guard(row, row + term);
  solution.to_coefficients(term, guard.data());
  guard[0] += solution.remainders[term].center();
  guard.push_back(-1);
  if (basis.degree(term) > std::max(leaf_degree, 1) && marks_grid(guard, basis)) return {};
  for (double& coefficient : guard) coefficient /= solution.remainders[term].radius() + 1e-9;
  return guard;
}

}  // namespace

std::vector<std::vector<double>> guards_of(Solution const& solution, Basis const& basis, int leaf_degree) {
  constexpr int max_curved_guards = 4;
  std::vector<ThinTerm> thin;
  for (int term = 1; term < solution.terms; ++term) {
    double const thickness = solution.remainders[term].radius() / reach_in_full_box(basis.powers(term));
    auto const explains_it = [&](ThinTerm const& other) { return explains(other, term, thickness, basis); };
    if (thickness < (term > basis.axes() ? 0.2 : 0.7) && std::none_of(thin.begin(), thin.end(), explains_it))
      thin.push_back({term, thickness, guard_of(solution, term, basis, leaf_degree)});
  }
  auto const is_curved = [&](ThinTerm const& one) { return one.term > basis.axes() && !one.guard.empty(); };
  std::vector<std::vector<double>> guards;
  for (ThinTerm const& one : thin) {
    auto const is_better = [&](ThinTerm const& other) {
      return is_curved(other) && std::pair(std::max(other.thickness, 1e-4), other.term) <
                                     std::pair(std::max(one.thickness, 1e-4), one.term);
    };
    if (!one.guard.empty() &&
        (!is_curved(one) || std::count_if(thin.begin(), thin.end(), is_better) < max_curved_guards))
      guards.push_back(one.guard);
  }
  return guards;
}

}  // namespace kermes::detail
