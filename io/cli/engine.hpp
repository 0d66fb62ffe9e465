#pragma once

#include "jobs/jobs.hpp"
#include "table/table.hpp"

namespace kermes::cli {

using jobs::Measure;

/// A finished round, as the command sees it.
struct Round {
  int rounds = 0;  // with those of the model that it went on from
  std::vector<Measure> measures;
  std::function<Model const&()> model;
};

struct TrainingJob {
  Parameters parameters;
  detail::DataTable rows;
  std::vector<std::pair<std::string, detail::DataTable>> validation;
  std::optional<Model> from;
  /// Returning false ends the training.
  std::function<bool(Round const&)> after_round;
};

/// Runs Kokkos while it lives, and is the only part of the command that sees it.
class Engine {
 public:
  /// With 0 threads it follows OMP_NUM_THREADS, or else shares the machine with the other ranks on it.
  Engine(Communicator ranks, int threads, int ranks_on_this_machine);
  Engine(Engine const&) = delete;
  Engine& operator=(Engine const&) = delete;
  ~Engine();

  Communicator const& ranks() const { return ranks_; }
  std::string backend() const;
  detail::Workers workers() const;

  Model train(TrainingJob const& job) const;
  std::vector<Measure> evaluate(Model const& model, detail::DataTable const& rows,
                                std::vector<std::string> const& metrics) const;
  /// `kind` is value, margin, leaf, shap, jacobian or error.
  detail::Block predict(Model const& model, detail::Span rounds, std::string const& kind,
                        detail::DataTable const& rows) const;
  Validity fit_validity(Model const& model, detail::DataTable const& rows, std::optional<double> false_alarms) const;
  /// For each row, whether the model's validity check accepts it, and its score.
  detail::Block check(Model const& model, detail::DataTable const& rows) const;

 private:
  Communicator ranks_;
};

}  // namespace kermes::cli
