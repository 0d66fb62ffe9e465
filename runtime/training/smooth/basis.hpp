#pragma once

#include <kermes/smooth_model.hpp>

#include "smooth/fit_batch.hpp"

namespace kermes::detail {

/// The terms that a tree's leaves choose from. Every prefix holds all divisors of its terms, so it spans the same
/// polynomials in any leaf's coordinates.
class Basis {
 public:
  using Powers = std::vector<std::uint8_t>;  // of each axis

  /// The constant, and with `max_degree` above 0 the coordinates as a second grade.
  explicit Basis(int axes, int max_degree);

  int axes() const { return axes_; }
  int size() const { return int(terms_.size()); }
  std::vector<SmoothTerm> const& terms() const { return terms_; }
  Powers const& powers(int term) const { return powers_[term]; }
  int degree(int term) const;

  /// The divisors of a monomial, itself last, that are not yet terms.
  std::vector<Powers> missing_divisors(Powers const& monomial) const;
  /// Its divisors must all be terms.
  void add(Powers const& monomial);
  /// Closes a grade with the terms that were added since the last.
  void end_grade();

  std::vector<int> const& grade_ends() const { return grade_ends_; }
  /// How many grades that many rows can determine.
  int grades_for(std::int64_t rows) const;
  /// The highest power of an axis, or with -1 the highest degree, within the first `terms`.
  int max_power(int terms, int axis = -1) const;

  /// For each grade, its distinct products of two terms and where the normal matrix finds them.
  struct Products {
    std::vector<ProductGroup> groups;
    std::vector<std::uint16_t> of_entry;
    std::vector<int> group_ends{0}, entry_ends{0};
  };
  Products const& products() const { return products_; }

  static constexpr int rows_per_term = 3;
  /// The fewest rows for that many terms. Small fits get by with fewer, and a kink needs the smallest leaves.
  static int rows_for(int terms) { return terms <= 10 ? (3 * terms + 1) / 2 : rows_per_term * terms; }

 private:
  int find(Powers const& monomial) const;

  int axes_;
  std::vector<SmoothTerm> terms_;
  std::vector<Powers> powers_;
  std::vector<int> grade_ends_;
  Products products_;
};

}  // namespace kermes::detail
