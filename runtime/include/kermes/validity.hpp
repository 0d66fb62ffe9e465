#pragma once

#include <kermes/dataset.hpp>
#include <kermes/forest.hpp>
#include <kermes/validity_check.hpp>

namespace kermes {
namespace detail {
template <class Exec>
struct DomainStorage;
}

/// How `fit_validity` sets the threshold.
struct ValidityOptions {
  /// The share of rows like the training rows that the check may refuse.
  double false_alarms = 0.01;
  /// The share of the rows that is kept aside to set the threshold.
  double held_out = 0.2;
  std::int64_t seed = 0;
};

/// Learns where the rows of `data` lie, for `model.validity`. It takes the features' scalings and the missing values
/// from the model. Of the weights it reads only which are 0, and leaves those rows out.
template <class Exec>
Validity fit_validity(Exec const& exec, Model const& model, Dataset<Exec> const& data,
                      ValidityOptions const& options = {});

/// A model's `validity`, in the memory of Exec. Copies share that memory.
template <class Exec = Kokkos::DefaultExecutionSpace>
class Domain {
 public:
  /// One that accepts nothing.
  Domain() = default;
  /// Throws if the model has no validity check.
  Domain(Exec const& exec, Model const& model);

  /// For use inside kernels, as long as this domain or a copy lives. It reads rows in the model's order, and so cannot
  /// be had beside a predictor of the model that is bound to another: the later of the two calls throws.
  ValidityCheck check() const;

  /// The same for rows whose fields come in the order given, as for Forest::predictor.
  ValidityCheck check(Exec const& exec, std::vector<Binding> const& fields) const;

 private:
  friend struct detail::Access;
  detail::DomainStorage<Exec> const& storage() const;

  std::shared_ptr<detail::DomainStorage<Exec> const> storage_;
};

namespace detail {
template <class Exec>
void check_matrix(Exec const& exec, Domain<Exec> const& domain, Matrix const& x, Output const& out);
}

/// Queues the check of every row of x, which is as for `predict`. out gets two columns: 1 where the row is accepted,
/// else 0; and its score.
template <class Exec, class X, class Out>
void check_rows(Exec const& exec, Domain<Exec> const& domain, X const& x, Out const& out) {
  detail::check_matrix(exec, domain, detail::as_matrix<Exec>(x), detail::as_output<Exec>(out));
}

}  // namespace kermes
