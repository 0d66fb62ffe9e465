#pragma once

#include <algorithm>
#include <kermes/booster.hpp>

#include "training/losses.hpp"
#include "training/output_metric.hpp"
#include "training/rows.hpp"

namespace kermes::detail {

/// The metrics of `eval_metric`, or else the objective's own, on one set of rows and in the user's units.
template <class Exec>
class Scorer {
 public:
  Scorer(Exec const& exec, std::string set, Parameters const& parameters, Model const& model, Rows<Exec> const& rows)
      : set_(std::move(set)), names_(parameters.eval_metric) {
    if (names_.empty()) names_ = {default_metric(parameters)};
    OutputUnits units{{}, rows.given.y.matrix};
    if (std::any_of(model.outputs.begin(), model.outputs.end(),
                    [](Field const& f) { return !f.scaling.is_identity(); }))
      for (Field const& output : model.outputs) units.scalings.push_back(output.scaling);
    for (std::string const& name : names_)
      metrics_.push_back(OutputMetric<Exec>::is_meant(name)
                             ? std::make_unique<OutputMetric<Exec>>(exec, name, model, rows)
                             : make_metric(exec, name, parameters, model.link, model.margins(), rows.targets, units));
  }

  void append_scores(Exec const& exec, Table<float const, Exec> const& margins, std::vector<Score>& scores) {
    Region const region("kermes::score");
    for (std::size_t m = 0; m < metrics_.size(); ++m)
      scores.push_back({set_, names_[m], metrics_[m]->evaluate(exec, margins), metrics_[m]->higher_is_better()});
  }

 private:
  std::string set_;
  std::vector<std::string> names_;
  std::vector<std::unique_ptr<Metric<Exec>>> metrics_;
};

/// Rows that a growing model is scored on.
template <class Exec>
class ValidationSet {
 public:
  ValidationSet(Exec const& exec, std::string name, Dataset<Exec> const& data, Parameters const& parameters,
                Model const& model, Values values)
      : rows_(exec, data, &model, values),
        scorer_(exec, std::move(name), parameters, model, rows_),
        margins_(rows_.margins_of(exec, model)),
        trees_added_(model.trees.size()) {}

  Matrix const& x() const { return rows_.x.raw; }
  float* margins() const { return margins_.data(); }

  /// Adds the model's new trees, or starts again if the old ones `have_changed`.
  void catch_up(Exec const& exec, Model const& model, bool have_changed) {
    if (have_changed) margins_ = rows_.starting_margins(exec, model);
    rows_.add_trees(exec, model, trees_of(model, have_changed ? 0 : trees_added_), margins_);
    trees_added_ = model.trees.size();
  }

  void append_scores(Exec const& exec, std::vector<Score>& scores) { scorer_.append_scores(exec, margins_, scores); }

 private:
  Rows<Exec> rows_;
  Scorer<Exec> scorer_;
  Table<float, Exec> margins_;
  std::size_t trees_added_;
};

}  // namespace kermes::detail
