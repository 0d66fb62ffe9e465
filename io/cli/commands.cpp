#include "cli/commands.hpp"

#include <algorithm>
#include <iostream>
#include <kermes/io.hpp>

#include "cli/destinations.hpp"
#include "cli/output.hpp"
#include "cli/remembered.hpp"
#include "cli/report.hpp"
#include "parameters/number_text.hpp"
#include "parameters/objective_names.hpp"
#include "table/names.hpp"

namespace kermes::cli {

using detail::fail;
using detail::Labels;

detail::Schema schema_of(Model const& model) {
  detail::Schema schema{model.features, model.outputs, model.classes};
  schema.label_first = model.lightgbm_inputs;
  return schema;
}

namespace {

/// A model that is smooth already asks for doubles by its features.
bool is_smooth(Options const& options) {
  return std::any_of(options.settings.begin(), options.settings.end(),
                     [](auto const& setting) { return setting.first == "booster" && setting.second == "smooth"; });
}

}  // namespace

detail::DataTable read_rows(std::string const& path, Labels labels, bool ranking, detail::Schema const* known,
                            Options const& options, Engine const& engine) {
  detail::DataTable table;
  try {
    table = detail::read_table(path, {options.columns, options.text, labels, known, engine.ranks(), engine.workers(),
                                      ranking, is_smooth(options)});
  } catch (Error const& error) {
    fail(error.what(), remembered_hint(options, error.what()));
  }
  if (!options.quiet && engine.ranks().rank() == 0)
    for (std::string const& warning : table.warnings)
      std::cerr << "kermes: warning: " << path << ": " << warning << '\n';
  return table;
}

detail::DataTable read_labelled_rows(Model& model, Options const& typed, Engine const& engine) {
  Options const options = with_remembered(typed, model);
  add_missing_values(options, model.missing_values);
  detail::Schema const known = schema_of(model);
  return read_rows(options.data, detail::labels_of(model), detail::is_ranking(model.objective), &known, options,
                   engine);
}

void require_no_parameters(Options const& options, char const* command) {
  for (auto const& [name, value] : options.settings)
    if (name != "nthread" && name != "n_jobs" && name != "missing")
      throw UsageError(detail::text(command, " takes no parameter but nthread and missing, not ", name));
}

detail::Span chosen_rounds(Model const& model, Options const& options) {
  if (options.best_round) {
    if (model.best_round < 0) fail("--best-round: ", options.model, " has none, as it was not stopped early");
    return {0, model.best_round + 1};
  }
  if (options.rounds.empty()) return {0, model.rounds()};
  std::vector<std::string> ends = detail::split_list(options.rounds, ':');
  if (ends.size() < 2) ends.insert(ends.begin(), "");
  auto const begin = ends.front().empty() ? 0 : detail::number_from<int>(ends.front());
  auto const end = ends.back().empty() ? model.rounds() : detail::number_from<int>(ends.back());
  if (ends.size() != 2 || !begin || !end || *begin < 0 || *begin > *end || *end > model.rounds())
    fail("--rounds ", options.rounds, ": give N or A:B, within the model's ", model.rounds(), " rounds");
  return {*begin, *end};
}

Model with_chosen_rounds(Model model, Options const& options) {
  detail::Span const rounds = chosen_rounds(model, options);
  if (rounds.begin > 0) fail("--rounds ", options.rounds, ": only predict can start after round 0");
  return rounds.end == model.rounds() ? std::move(model) : first_rounds(std::move(model), int(rounds.end));
}

void require_report_destination(Options const& options, Communicator const& ranks) {
  std::vector<std::string> others = options.valid;
  others.insert(others.end(), {options.data, options.model, options.from, options.out});
  require_apart(options.report, others, ranks);
  require_text_destination(options.report, ranks);
}

void eval(Options const& typed, Engine const& engine) {
  Communicator const& ranks = engine.ranks();
  Parameters given;
  ranks.together([&] {
    for (auto const& [name, value] : typed.settings) given.set(name, value);
  });
  require_report_destination(typed, ranks);
  Report report(engine);
  Model model = with_chosen_rounds(load(typed.model, ranks), typed);
  detail::DataTable const rows = read_labelled_rows(model, typed, engine);
  for (auto const& [name, value] : recorded(given)) model.parameters[name] = value;  // such as ndcg_exp_gain
  report.finish_reading(rows);

  std::string lines;
  for (Measure const& measure : engine.evaluate(model, rows, given.eval_metric))
    lines += measure.metric + ' ' + detail::shortest_text(measure.value) + '\n';
  report.finish_work("eval_s");
  write_all("", lines, ranks);
  report.write(typed.report, model);
}

void convert(Options const& options) {
  require_apart(options.out, {options.model}, {});
  save(with_chosen_rounds(load(options.model), options), options.out);
}

}  // namespace kermes::cli
