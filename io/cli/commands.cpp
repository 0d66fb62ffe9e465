#include "cli/commands.hpp"

#include <algorithm>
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

namespace {

/// Boosted trees leave only the margins of each piece, which the metrics then start from.
std::vector<Score> evaluate(Model model, LabelledReader const& rows, std::vector<std::string> const& metrics,
                            Engine const& engine, Report& report) {
  std::vector<detail::DataTable> pieces;
  std::optional<jobs::Packed> packed;
  std::int64_t count = 0;
  bool const streams = !model.is_smooth() && engine.ranks().over_columns().size() == 1;
  auto const reduce = [&](detail::DataTable& piece) {
    if (!packed) packed = engine.pack(model, {0, model.rounds()});
    piece.base_margins = engine.predict(*packed, "margin", piece);
    piece.x = {};
    piece.x_offsets = {};
    piece.x_indices = {};
  };
  rows.reader.stream(rows.options.data, streams ? Reader::piece_bytes : 0, [&](detail::DataTable piece) {
    count += piece.all_rows;
    if (streams && (piece.next || !pieces.empty())) {
      if (pieces.size() == 1 && pieces[0].x) reduce(pieces[0]);
      reduce(piece);
    }
    pieces.push_back(std::move(piece));
  });
  report.finish_reading(count);
  if (packed) model = first_rounds(std::move(model), 0);
  return engine.evaluate(model, pieces, metrics);
}

}  // namespace

LabelledReader::LabelledReader(Model& model, Options const& typed, Engine const& engine)
    : options(with_remembered(typed, model)),
      known(schema_of(model)),
      reader(options, engine, detail::labels_of(model), detail::is_ranking(model.objective), &known) {
  add_missing_values(options, model.missing_values);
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
  LabelledReader const rows(model, typed, engine);
  for (auto const& [name, value] : recorded(given)) model.parameters[name] = value;  // such as ndcg_exp_gain

  std::string lines;
  for (Score const& score : evaluate(model, rows, given.eval_metric, engine, report))
    lines += score.metric + ' ' + detail::shortest_text(score.value) + '\n';
  report.finish_work("eval_s");
  write_all("", lines, ranks);
  report.write(typed.report, model);
}

void convert(Options const& options) {
  require_apart(options.out, {options.model}, {});
  save(with_chosen_rounds(load(options.model), options), options.out);
}

}  // namespace kermes::cli
