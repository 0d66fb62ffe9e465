#pragma once

#include "jobs/jobs.hpp"
#include "table/pieces.hpp"

namespace kermes::cli {

/// A finished round, as the command sees it.
struct Round {
  int rounds = 0;  // with those of the model that it went on from
  std::vector<Score> scores;
  std::function<Model const&()> model;
};

/// This rank's rows. If they come in pieces, the table has only their schema and counts.
struct Data {
  detail::DataTable table;
  std::shared_ptr<detail::Pieces const> pieces;
};

struct TrainingJob {
  Parameters parameters;
  Data rows;
  std::vector<std::pair<std::string, Data>> validation;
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
  /// Pieces without features need a model without trees.
  std::vector<Score> evaluate(Model const& model, std::vector<detail::DataTable> const& pieces,
                              std::vector<std::string> const& metrics) const;
  jobs::Packed pack(Model const& model, detail::Span rounds) const;
  detail::Block predict(jobs::Packed const& packed, std::string const& kind, detail::DataTable const& rows) const;
  Validity fit_validity(Model const& model, Data const& rows, std::optional<double> false_alarms) const;
  /// For each row, whether the model's validity check accepts it, and its score.
  detail::Block check(Model const& model, detail::DataTable const& rows) const;

 private:
  Communicator ranks_;
};

}  // namespace kermes::cli
