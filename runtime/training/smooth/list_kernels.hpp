#pragma once

#include <functional>
#include <memory>

#include "smooth/row_jobs.hpp"
#include "training/smooth/basis.hpp"

// All that the growing of a smooth tree asks of the rows. Every call is collective and returns the same on all ranks,
// so the code that decides is plain host code, without Kokkos.
namespace kermes::detail {

struct RowLists {
  std::shared_ptr<std::int32_t const> rows;  // this rank's, in the kernels' memory
  std::vector<std::int64_t> offsets;         // one more than the lists
  std::vector<std::int64_t> counts;          // over all ranks

  int size() const { return int(counts.size()); }
};

struct Extent {
  double low, high;

  double center() const { return low / 2 + high / 2; }
  double radius() const { return high - center() > center() - low ? high - center() : center() - low; }
};

struct ValueBin {
  std::int64_t rows;
  Extent values;
};

/// How closely a list's fit is judged.
enum class Scrutiny {
  candidate,  // by its residuals
  node,       // by its leave-one-out errors where those could matter
  leaf,       // by those, always, and with all that a leaf stores
};

/// One list's fit in its own frames (see fit_batch.hpp). The pointers last as long as the call that they are given to.
struct Solution {
  int list, terms, grades;
  std::int64_t rows;
  Extent const* extents;  // of each input, each residual and the root of the weight
  double weight;
  double const* squares;                             // (grade, output)
  double const *losses = nullptr, *worst = nullptr;  // (grade, output), of the leave-one-out errors
  double const* projections = nullptr;               // the rest only for leaves: (output, term)
  Extent const* remainders = nullptr;                // (term)
  double const* cholesky = nullptr;
  std::function<void(int terms, double* projections)> to_coefficients = {};
  int stride = 0;
};

struct FitRequest {
  Scrutiny scrutiny;
  std::function<bool(Solution const&)> needs_held_out;  // asked for nodes
  std::function<void(Solution const&)> take;
};

/// How the residuals of one list go with terms that the basis lacks.
struct Probes {
  /// (power - 1, axis, term): over the outputs, the squared sum of residual * term * coordinate^power, as a share of
  /// the squared residuals and the weight.
  std::vector<double> strengths;
  static constexpr int max_power = 2;
};

class ListKernels {
 public:
  virtual ~ListKernels() = default;
  virtual RowLists select(RowLists const& from, std::vector<RowFilter> const& filters) = 0;
  /// (list, column), up to the weight's.
  virtual std::vector<Extent> extents(RowLists const& lists) = 0;
  /// (job, bin).
  virtual std::vector<ValueBin> bins(RowLists const& lists, std::vector<BinningJob> const& jobs) = 0;
  /// Fits each list that is not empty with the grades that its rows allow.
  virtual void fit(RowLists const& lists, Basis const& basis, FitRequest const& request) = 0;
  virtual Probes probe(RowLists const& list, Basis const& basis) = 0;
};

/// A radius that a leaf can divide by, even where its rows all have one value.
double usable_radius(Extent const& extent);

}  // namespace kermes::detail
