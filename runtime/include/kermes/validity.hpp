#pragma once

#include <kermes/dataset.hpp>
#include <kermes/inference/validity_check.hpp>

namespace kermes {

struct ValidityOptions {
  /// The share of rows like the training rows that the check may refuse.
  double false_alarms = 0.01;
  /// The share of the rows that is kept aside to set the threshold.
  double held_out = 0.2;
  std::int64_t seed = 0;
};

/// Learns where the rows of `data` lie, for `model.validity`. It takes the features' scalings from the model, and
/// reads neither labels nor weights.
template <class Exec>
Validity fit_validity(Exec const& exec, Model const& model, Dataset<Exec> const& data,
                      ValidityOptions const& options = {});

/// A model's `validity`, in the memory of Exec. Copies share that memory.
template <class Exec = Kokkos::DefaultExecutionSpace>
class Domain {
 public:
  Domain() = default;
  Domain(Exec const& exec, Model const& model);

  /// For use inside kernels, as long as this domain or a copy lives.
  ValidityCheck check() const { return check_; }

 private:
  std::shared_ptr<void const> storage_;
  ValidityCheck check_;
};

}  // namespace kermes
