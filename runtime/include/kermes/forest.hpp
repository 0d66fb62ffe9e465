#pragma once

#include <kermes/communicator.hpp>
#include <kermes/detail/as_matrix.hpp>
#include <kermes/model.hpp>
#include <kermes/predictor.hpp>

namespace kermes {

/// The rounds from `begin` up to, but without, `end`. An end of -1 means all.
struct Rounds {
  int begin = 0;
  int end = -1;
};

/// What `predict` writes for each row.
enum class Kind {
  value,         // the model's values: after the link and the outputs' scaling
  margin,        // the sums of the leaves
  leaf,          // for each tree, the number of the node that the row ends in
  shap,          // for each margin: every feature's contribution, then the expected margin
  jacobian,      // for each value: its derivative with respect to every feature, as Predictor::with_jacobian
  error,         // for each value of a smooth model: a bound of its error, as Predictor::with_error
  interactions,  // for each margin: a square matrix of one side more than the features, whose rows sum to `shap`
};

/// A field of the caller's rows.
struct Binding {
  std::string name;
  std::string unit = {};
};

namespace detail {
template <class Exec>
struct ForestStorage;
}

/// A model packed for prediction, in the memory of Exec. Copies share that memory.
template <class Exec = Kokkos::DefaultExecutionSpace>
class Forest {
 public:
  /// An empty one, to assign to.
  Forest() = default;
  /// Packs some rounds of the model, and waits until they are in place.
  Forest(Exec const& exec, Model const& model, Rounds rounds = {});

  /// The columns of x.
  int features() const;
  /// The columns that `predict` writes.
  std::int64_t columns(Kind kind = Kind::value) const;

  /// For use inside kernels, as long as this forest or a copy lives.
  Predictor predictor() const;

  /// The same for rows whose fields come in the order given. Throws unless they are just the model's features,
  /// with the model's units wherever both name one.
  Predictor predictor(Exec const& exec, std::vector<Binding> const& fields) const;

 private:
  friend struct detail::Access;
  detail::ForestStorage<Exec> const& storage() const;

  std::shared_ptr<detail::ForestStorage<Exec> const> storage_;
};

/// What `predict` may be told besides.
struct PredictOptions {
  Kind kind = Kind::value;
  /// Rows by margins, replacing the intercept.
  Matrix base_margins;
  /// Needed only where columns are split over ranks, which makes the call collective; it then allocates and waits.
  Communicator communicator;
};

namespace detail {
template <class Exec>
void predict_matrix(Exec const& exec, Forest<Exec> const& forest, Matrix const& x, Output const& out,
                    PredictOptions const& options);
}

/// Queues the prediction of every row of x on `exec`, with no allocation and no fence; only a forest's first call
/// for `shap`, and for `interactions`, makes its tables and waits.
/// x is as for a Dataset; out is a float or double View, or an Output, of rows by forest.columns(kind).
template <class Exec, class X, class Out>
void predict(Exec const& exec, Forest<Exec> const& forest, X const& x, Out const& out, PredictOptions const& options) {
  detail::predict_matrix(exec, forest, detail::as_matrix<Exec>(x), detail::as_output<Exec>(out), options);
}

/// The same with no option but the kind.
template <class Exec, class X, class Out>
void predict(Exec const& exec, Forest<Exec> const& forest, X const& x, Out const& out, Kind kind = Kind::value) {
  predict(exec, forest, x, out, PredictOptions{kind, {}, {}});
}

/// Describes a View for PredictOptions.
template <class View>
Matrix matrix_of(View const& view) {
  return detail::as_matrix<typename View::execution_space>(view);
}

}  // namespace kermes
