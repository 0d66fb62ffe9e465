#include <csignal>
#include <kermes/io.hpp>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "nearest_name.hpp"
#include "table/agreement.hpp"

namespace kermes::cli {
namespace {

using detail::fail;

constexpr int status_after_sigterm = 128 + SIGTERM;

volatile std::sig_atomic_t asked_to_stop = 0;

void ask_to_stop(int /*signal*/) { asked_to_stop = 1; }

/// The user's settings, on top of those of the model that it goes on from.
Parameters parameters_for(Options const& options, std::optional<Model> const& from) {
  Parameters parameters;
  if (from) {
    if (!from->objective.empty()) parameters.objective = from->objective;
    if (parameters.objective.rfind("multi:", 0) == 0) parameters.num_class = from->margins();
    for (auto const& [name, value] : from->parameters) parameters.set(name, value);
  }
  for (auto const& [name, value] : options.settings) parameters.set(name, value);
  if (options.total_rounds) parameters.num_round = std::max(0, *options.total_rounds - (from ? from->rounds() : 0));
  if (parameters.objective == "custom") fail("objective=custom takes its gradients from a caller of the library");
  if (parameters.early_stopping_rounds > 0 && options.valid.empty())
    fail("early_stopping_rounds needs rows to watch; give --valid DATA");
  validate(parameters);
  return parameters;
}

void read_training_rows(TrainingJob& job, Options const& options, Engine const& engine) {
  Parameters& parameters = job.parameters;
  detail::Labels const labels = labels_of(parameters.objective, parameters.num_class);
  detail::Schema const known = job.from ? schema_of(*job.from) : detail::Schema();
  job.rows = read_rows(options.data, labels, job.from ? &known : nullptr, options, engine);

  int const found = job.rows.class_count;
  if (labels == detail::Labels::classes) {
    if (found < 2) fail(options.data, ": ", parameters.objective, " needs one label column with two or more classes");
    parameters.num_class = found;
  } else if (labels == detail::Labels::numbered_classes && found > 0 && found != parameters.num_class) {
    fail(options.data, ": num_class is ", parameters.num_class, ", but the labels are ",
         detail::listed(job.rows.schema.classes), "; leave it out");
  }
  for (std::string const& path : options.valid) {
    std::string const name = options.valid.size() > 1 ? path : "valid";
    job.validation.emplace_back(name, read_rows(path, labels, &job.rows.schema, options, engine));
  }
}

}  // namespace

int train(Options const& options, Engine const& engine) {
  Communicator const& ranks = engine.ranks();
  std::vector<std::string> inputs = options.valid;
  inputs.push_back(options.data);
  require_writable(options.model, inputs, ranks);
  inputs.insert(inputs.end(), {options.model, options.from});
  require_writable(options.report, inputs, ranks);

  Report report(engine);
  TrainingJob job;
  if (!options.from.empty()) job.from = load(options.from, ranks);
  ranks.together([&] { job.parameters = parameters_for(options, job.from); });
  read_training_rows(job, options, engine);
  report.finish_reading(job.rows);

  auto const save_with_note = [&](Model& model) {
    if (!options.model_note.empty()) model.note = options.model_note;
    save(model, options.model, ranks);
  };
  std::int64_t const earlier = job.from ? job.from->rounds() : 0;
  detail::Span const rounds{earlier, earlier + job.parameters.num_round};
  Progress progress(options, ranks, rounds);
  int reached = 0;
  job.after_round = [&](Round const& round) {
    reached = round.rounds;
    progress.update(round);
    report.add_scores(round.measures);
    if (options.checkpoint_every > 0 && round.rounds % options.checkpoint_every == 0) {
      Model checkpoint = round.model();
      save_with_note(checkpoint);
    }
    return asked_to_stop == 0;
  };
  std::signal(SIGTERM, ask_to_stop);
  Model model = engine.train(job);
  report.finish_work("train_s");

  save_with_note(model);
  bool const interrupted = detail::on_any(ranks, asked_to_stop != 0) && reached < rounds.end;
  report.write(options.report, model);
  progress.finish(model, options.model, interrupted);
  return interrupted ? status_after_sigterm : 0;
}

}  // namespace kermes::cli
