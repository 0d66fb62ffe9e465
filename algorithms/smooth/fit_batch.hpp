#pragma once

#include <kermes/detail/smooth/packed_smooth.hpp>

// The least-squares problems of a batch of lists. Within a list, every axis and residual is mapped onto -1 to 1 and
// the largest weight is 1, so no product of terms exceeds 1. A grade is a prefix of the tree's terms: one Cholesky
// factor solves all grades at once.
namespace kermes::detail {

constexpr int max_grades = 10;
constexpr double max_inflation = 4;  // more could overflow the sums of held-out losses

/// The second pass scales a list's residuals to this norm. What their sums lose to rounding differs between outputs,
/// and so breaks their invariants. This is the most that leaves room for their sum of squares.
constexpr double residual_norm = 16;

/// One term times each of four others. Sums over rows are laid out by these groups.
struct ProductGroup {
  std::uint8_t term, others[4];
};

struct Frame {
  double center, inverse_radius;
};

struct ListProblem {
  std::int32_t terms, grades;
  std::int32_t first_group, groups;  // of the distinct products of two terms
  std::int32_t first_entry;          // where each entry of the normal matrix finds its product
  std::int32_t stride;               // of the factor's rows
  std::int64_t first_sum, first_factor, first_term;
  double unit;   // of the integer sums, a power of two
  double noise;  // what rounding to that unit may add up to
  double rows;
  double inverse_root_weight;

  /// The groups of one residual: with each term, then with itself. They come before those of the terms.
  KERMES_HOST_DEVICE int residual_groups() const { return terms / 4 + 1; }
};

struct FitBatch {
  int grade_ends[max_grades];
  int degree_ends[max_leaf_degree + 1];
  TermFactors const* factors;
  std::uint8_t const* terms_by_degree;
  ProductGroup const* groups;
  std::uint16_t const* product_of_entry;

  ListProblem const* problems;
  Frame const* frames;  // (list, column of the table)
  std::int64_t* sums;
  double* cholesky;                // for each list: L below the diagonal, and its transpose above
  double* inverse_pivots;          // (list, term); 0 for a term that the earlier ones explain, which is left out
  double* coefficients;            // (list, output, term), of the top grade
  double* projections;             // (list, output, term): the same in the orthonormal basis, for every grade
  double* squares;                 // (list, grade, output): upper bounds of the sums of squared residuals
  double* residual_limits;         // (list, output)
  double* weights;                 // (list)
  std::int32_t* needs_refinement;  // (list)
};

}  // namespace kermes::detail
