#include "cli/commands.hpp"

#include <filesystem>
#include <iostream>
#include <kermes/io.hpp>

#include "cli/output.hpp"
#include "cli/report.hpp"
#include "number_text.hpp"

namespace kermes::cli {

using detail::fail;
using detail::Labels;

detail::Schema schema_of(Model const& model) { return {model.features, model.outputs, model.classes}; }

Labels labels_of(std::string const& objective, int num_class) {
  if (objective.rfind("binary:", 0) == 0) return Labels::two_classes;
  if (objective.rfind("multi:", 0) == 0) return num_class > 0 ? Labels::numbered_classes : Labels::classes;
  return Labels::numbers;
}

detail::DataTable read_rows(std::string const& path, Labels labels, detail::Schema const* known, Options const& options,
                            Engine const& engine) {
  detail::TableRequest const request{options.columns, options.text, labels, known, engine.ranks(), engine.workers()};
  detail::DataTable table = detail::read_table(path, request);
  if (!options.quiet && engine.ranks().rank() == 0)
    for (std::string const& warning : table.warnings)
      std::cerr << "kermes: warning: " << path << ": " << warning << '\n';
  return table;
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

void require_writable(std::string const& path, std::vector<std::string> const& inputs, Communicator const& ranks) {
  ranks.together([&] {
    std::error_code unused;
    // Opening and closing a pipe would end its reader.
    if (path.empty() || ranks.rank() != 0 || std::filesystem::is_other(path, unused)) return;
    for (std::string const& input : inputs)
      if (input == path || std::filesystem::equivalent(detail::file_and_group(input).first, path, unused))
        fail("writing ", path, " would replace ", input, "; choose another name");
    detail::AtomicFile const trial(path);
  });
}

void eval(Options const& options, Engine const& engine) {
  Communicator const& ranks = engine.ranks();
  Parameters given;
  ranks.together([&] {
    for (auto const& [name, value] : options.settings) given.set(name, value);
  });
  require_writable(options.report, {options.data, options.model}, ranks);
  Report report(engine);
  Model model = with_chosen_rounds(load(options.model, ranks), options);
  for (auto const& [name, value] : recorded(given)) model.parameters[name] = value;  // such as ndcg_exp_gain
  detail::Schema const known = schema_of(model);
  Labels const labels = model.classes.empty() ? labels_of(model.objective, model.margins()) : Labels::classes;
  detail::DataTable const rows = read_rows(options.data, labels, &known, options, engine);
  report.finish_reading(rows);

  std::string lines;
  for (Measure const& measure : engine.evaluate(model, rows, given.eval_metric))
    lines += measure.metric + ' ' + detail::shortest_text(measure.value) + '\n';
  report.finish_work("eval_s");
  write_all("", lines, ranks);
  report.write(options.report, model);
}

void convert(Options const& options, Communicator const& ranks) {
  if (std::filesystem::path(options.out).extension() == ".txt")
    fail("Kermes reads LightGBM's .txt but does not write it; give .h5, .json or .ubj");
  save(with_chosen_rounds(load(options.model, ranks), options), options.out, ranks);
}

}  // namespace kermes::cli
