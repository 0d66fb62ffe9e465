#pragma once

#include <kermes/booster.hpp>
#include <list>

#include "training/output_metric.hpp"
#include "training/smooth/smooth_trainer.hpp"

namespace kermes::detail {

/// Rows that a smooth model is scored on. With several outputs, each metric comes for each and then for all.
template <class Exec>
class SmoothScorer {
 public:
  SmoothScorer(Exec const& exec, std::string set, Dataset<Exec> const& data, Parameters const& parameters,
               Model const& model);
  void append_scores(Exec const& exec, Model const& model, std::vector<Score>& scores) const;

 private:
  std::string set_;
  Rows<Exec> rows_;
  Table<double, Exec> values_;
  std::vector<std::pair<std::string, OutputMetric<Exec>>> metrics_;
};

/// A Booster's state with booster=smooth.
template <class Exec>
struct SmoothTraining {
  SmoothTraining(Exec const& instance, Dataset<Exec> const& training_data, Parameters const& given, Model* from);

  /// Adds nothing if no tree lowers the held-out error.
  void step();
  std::vector<Score> scores() const;
  std::vector<Score> training_scores();

  Exec exec;
  Dataset<Exec> data;
  Parameters parameters;
  Model model;
  std::optional<SmoothTrainer<Exec>> trainer;
  std::list<SmoothScorer<Exec>> validation;
  std::optional<SmoothScorer<Exec>> training_scorer;
};

}  // namespace kermes::detail
