#pragma once

#include <kermes/communicator.hpp>
#include <kermes/guard.hpp>
#include <kermes/model.hpp>

namespace kermes {
namespace detail {
template <class Exec>
class Learner;
}

/// What a Surrogate may be told besides.
struct SurrogateOptions {
  /// Names, units and scalings: none, or one for each.
  std::vector<Field> features, outputs;
  /// For the offers, the rows that are kept and the model. It counts the rows of all ranks.
  std::int64_t max_bytes = 128 << 20;
  /// The share of the states that could be predicted, but are solved to check the model.
  double audit_share = 0.01;
  /// The highest degree, from 1 to 8. A lower one is quicker to learn and to ask, but needs more leaves.
  int leaf_degree = 6;
  std::int64_t seed = 0;
};

/// A Surrogate's counts, and what it holds now.
struct SurrogateReport : SurrogateCounts {
  std::int64_t rows = 0;  // that are kept to learn from
  std::int64_t leaves = 0;
  std::int64_t bytes = 0;  // of `max_bytes`
};

/// A closure that learns in place. Its Guard gives a value that meets the tolerances, or says no; the caller then
/// solves, and offers the row. Copies share everything.
template <class Exec = Kokkos::DefaultExecutionSpace>
class Surrogate {
 public:
  /// Collective. It has no model yet. There is one tolerance for each output.
  Surrogate(Exec const& exec, int features, std::vector<Tolerance> const& tolerances,
            SurrogateOptions const& options = {}, Communicator const& ranks = {});

  /// Collective. Goes on exactly from a `checkpoint`, which all ranks give, on any number of them.
  Surrogate(Exec const& exec, Model const& checkpoint, Communicator const& ranks = {});

  /// The length of a row.
  int features() const;
  /// The values that a row gets.
  int outputs() const;

  /// For use inside kernels, as long as this surrogate or a copy lives. It follows what is learnt.
  Guard guard() const;

  /// Collective, and between kernels that use the guard. Refines the model where rows were offered, and stops
  /// trusting each leaf that failed an audit.
  void learn(Exec const& exec);

  /// Collective.
  SurrogateReport report(Exec const& exec) const;

  /// Collective. The whole state, as a smooth model that all ranks get, for `save`.
  Model checkpoint(Exec const& exec) const;

 private:
  std::shared_ptr<detail::Learner<Exec>> learner_;
};

}  // namespace kermes
