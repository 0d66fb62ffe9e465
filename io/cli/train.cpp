#include <kermes/io.hpp>
#include <utility>

#include "cli/checkpoints.hpp"
#include "cli/commands.hpp"
#include "cli/destinations.hpp"
#include "cli/progress.hpp"
#include "cli/remembered.hpp"
#include "cli/stop_signals.hpp"
#include "parameters/objective_names.hpp"
#include "table/agreement.hpp"
#include "table/names.hpp"

namespace kermes::cli {
namespace {

using detail::fail;

Parameters parameters_for(Options const& options, std::optional<Model> const& from) {
  Parameters parameters;
  for (auto const& [name, value] : options.settings) parameters.set(name, value);
  if (from) {
    parameters = with_defaults_from(*from, parameters);
    if (parameters.num_class == 0 && parameters.objective.rfind("multi:", 0) == 0)
      parameters.num_class = from->margins();
    parameters.missing = from->missing_values;
  }
  add_missing_values(options, parameters.missing);
  int const rounds = options.total_rounds ? std::max(0, *options.total_rounds - (from ? from->rounds() : 0))
                                          : rounds_to_add(parameters);
  parameters.set("num_round", detail::text(rounds));
  if (parameters.objective == "custom") fail("objective=custom takes its gradients from a caller of the library");
  if (parameters.early_stopping_rounds > 0 && options.valid.empty())
    fail("early_stopping_rounds needs rows to watch; give --valid DATA");
  validate(parameters);
  return parameters;
}

/// `known` gets what the model to go on from fixes, and must outlive the job.
void read_training_rows(TrainingJob& job, detail::Schema& known, Options const& options, Engine const& engine) {
  Parameters& parameters = job.parameters;
  detail::Labels const labels = detail::labels_of(parameters.objective, parameters.num_class);
  if (job.from) known = schema_of(*job.from);
  bool const ranking = detail::is_ranking(parameters.objective);
  job.rows = Reader(options, engine, labels, ranking, job.from ? &known : nullptr)
                 .read(options.data, parameters.max_memory_mib);

  try {
    detail::adopt_class_count(parameters, job.rows.table);
  } catch (Error const& error) {
    fail(options.data, ": ", error.what());
  }
  for (std::string const& path : options.valid) {
    std::string const name = options.valid.size() > 1 ? path : "valid";
    job.validation.emplace_back(name, Reader(options, engine, labels, ranking, &job.rows.table.schema).read(path));
  }
}

/// What can be known without the rows.
void require_destinations(Options const& options, Communicator const& ranks) {
  std::vector<std::string> inputs = options.valid;
  inputs.push_back(options.data);
  require_apart(options.model, inputs, ranks);
  require_report_destination(options, ranks);
  Model plain;
  plain.features.resize(1);
  plain.outputs.resize(1);
  plain.intercepts = {0};
  plain.objective = Parameters().objective;
  require_savable(plain, options.model, ranks);
}

/// XGBoost's formats hold only some models, and binning the rows decides a part of that.
void require_exportable(TrainingJob& job, Options const& options, Engine const& engine) {
  if (std::string const ending = ending_of(options.model); ending != ".json" && ending != ".ubj") return;
  int const rounds = std::exchange(job.parameters.num_round, 0);
  require_savable(engine.train(job), options.model, engine.ranks());
  job.parameters.num_round = rounds;
}

}  // namespace

int train(Options const& typed, Engine const& engine) {
  Communicator const& ranks = engine.ranks();
  require_destinations(typed, ranks);
  Report report(engine);
  detail::Schema known;
  TrainingJob job;
  if (!typed.from.empty()) job.from = load(typed.from, ranks);
  Options const options = job.from ? with_remembered(typed, *job.from) : typed;
  ranks.together([&] { job.parameters = parameters_for(options, job.from); });
  read_training_rows(job, known, options, engine);
  report.finish_reading(job.rows.table.all_rows);
  require_exportable(job, options, engine);

  Checkpoints checkpoints(options.model, ranks, [&](Model& model) {
    if (!options.model_note.empty()) model.note = options.model_note;
    model.data_options = data_options(options, job.rows.table.schema, model);
  });
  std::int64_t const earlier = job.from ? job.from->rounds() : 0;
  detail::Span const rounds{earlier, earlier + job.parameters.num_round};
  Progress progress(options, ranks, rounds);
  int stopped_by = 0;
  job.after_round = [&](Round const& round) {
    checkpoints.follow(round);
    progress.update(round);
    report.add_scores(round.scores);
    if (options.checkpoint_every > 0 && round.rounds % options.checkpoint_every == 0) checkpoints.save(round);
    if (round.rounds < rounds.end) stopped_by = StopSignals::received();
    return stopped_by == 0;
  };
  StopSignals const signals([&] { checkpoints.rescue(); });
  Model model = engine.train(job);
  report.finish_work("train_s");

  checkpoints.save_final(model);
  stopped_by = int(detail::largest_of_all(ranks, stopped_by));
  report.write(options.report, model);
  progress.finish(model, options.model, stopped_by);
  return stopped_by == 0 ? 0 : 128 + stopped_by;
}

}  // namespace kermes::cli
