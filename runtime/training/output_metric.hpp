#pragma once

#include <kermes/model.hpp>

#include "metrics/metric.hpp"
#include "metrics/output_errors.hpp"
#include "training/rows.hpp"

namespace kermes::detail {

/// One of rmse, mae, mape and max_error, over all outputs or, as in "rmse:pressure", of one by its name or number.
template <class Exec>
class OutputMetric final : public Metric<Exec> {
 public:
  /// Whether a name asks for this, and for none of the metrics that boosted trees have anyway.
  static bool is_meant(std::string const& name) { return name == "max_error" || name.find(':') != std::string::npos; }

  OutputMetric(Exec const& exec, std::string const& name, Model const& model, Rows<Exec> const& rows);

  bool higher_is_better() const override { return false; }
  double evaluate(Exec const& exec, Table<float const, Exec> const& margins) override;
  /// The same for values as (output, row).
  double of_values(Exec const& exec, double const* values) const;

 private:
  Communicator ranks_;
  Link link_;
  OutputError errors_;
  Array<Scaling, Exec> scalings_;
  Array<float, Exec> linked_;
};

}  // namespace kermes::detail
