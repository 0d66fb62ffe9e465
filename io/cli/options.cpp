#include "cli/options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>

#include "cli/remembered.hpp"
#include "parameters/nearest_name.hpp"
#include "parameters/number_text.hpp"
#include "parameters/parameter_table.hpp"

namespace kermes::cli {
namespace {

using detail::text;

/// What the parser fills in before it takes its place in the options.
struct Words {
  std::vector<std::string> settings;
  std::string delimiter, decimal, split;
  std::vector<std::string> missing, without;
};

void add_text(CLI::App& app, char const* name, std::string& value, char const* type, char const* help) {
  app.add_option(name, value, help)->type_name(type);
}

CLI::Option* add_choice(CLI::App& app, char const* name, std::string& value, std::vector<std::string> const& choices,
                        char const* help) {
  std::string alternatives;
  for (std::string const& choice : choices) alternatives += (alternatives.empty() ? "" : "|") + choice;
  return app.add_option(name, value, help)->type_name(alternatives)->check(CLI::IsMember(choices).description(""));
}

/// Each use takes one value, so that the flag does not swallow the settings after it.
void add_repeated(CLI::App& app, char const* name, std::vector<std::string>& values, char const* type,
                  char const* help) {
  app.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

template <class Target>
void add_count(CLI::App& app, std::string const& name, Target& target, int least, char const* help) {
  auto const read = [=, &target](std::string const& word) {
    auto const count = detail::number_from<int>(word);
    if (!count || *count < least) throw UsageError(text(name, " ", word, ": give a whole number from ", least));
    target = *count;
  };
  app.add_option_function<std::string>(name, read, help)->type_name("N");
}

void add_path(CLI::App& app, char const* name, std::string& path, char const* help) {
  app.add_option(name, path, help)->required()->type_name("");
}

void add_reading(CLI::App& app, Options& options, Words& words) {
  app.add_option("settings", words.settings, "Parameters, each as name=value")->type_name("");
  app.option_defaults()->group("Columns, by name or by number from 0; COLS is a list such as a,b or 2-5");
  detail::ColumnChoices& columns = options.columns;
  add_text(app, "--label", columns.label, "COLS", "The labels");
  add_text(app, "--weight", columns.weight, "COL", "The weight of each row");
  add_text(app, "--group", columns.group, "COL", "The query of each row, for ranking");
  add_text(app, "--base-margin", columns.base_margin, "COLS", "Margins that replace the intercept");
  add_text(app, "--row-id", columns.row_id, "COL", "Row identities, which make the order of the rows irrelevant");
  add_text(app, "--features", columns.features, "COLS", "The features, in order (default: all other columns)");
  add_text(app, "--ignore", columns.ignore, "COLS", "Columns to leave out");
  add_repeated(app, "--missing", words.missing, "WORDS", "More marks of a missing value, such as -999");
  add_repeated(app, "--without", words.without, "FLAGS",
               "Flags that the model remembers and should not, such as weight");

  app.option_defaults()->group("Delimited text, where the first lines do not settle it");
  add_text(app, "--delimiter", words.delimiter, "CHAR", "One character, tab, or space for runs of spaces");
  add_choice(app, "--decimal", words.decimal, {".", ","}, "The decimal mark");
  auto const set_header = [&options](std::int64_t votes) { options.text.header = votes > 0; };
  app.add_flag_function("--header,!--no-header", set_header, "Whether the table starts with names");
  add_count(app, "--skip", options.text.skip_lines, 0, "Lines to skip at the top");

  app.option_defaults()->group("Running");
  add_choice(app, "--split", words.split, {"rows", "columns"}, "What the MPI ranks divide (default: rows)");
  add_text(app, "--report", options.report, "FILE", "Write times, memory and traffic as JSON");
  app.add_flag("--quiet", options.quiet, "Print no progress or warnings");
}

void add_rounds(CLI::App& app, Options& options) {
  auto* range = app.add_option("--rounds", options.rounds, "The first N rounds, or those from A up to, but without, B");
  range->type_name("N|A:B");
  app.add_flag("--best-round", options.best_round, "The rounds up to the best one of early stopping")->excludes(range);
}

void add_training(CLI::App& app, Options& options) {
  app.option_defaults()->group("Training");
  add_repeated(app, "--valid", options.valid, "DATA", "Rows to score after each round; may be repeated");
  add_text(app, "--from", options.from, "MODEL",
           "Go on from this model, with its parameters and columns as the defaults");
  add_count(app, "--total-rounds", options.total_rounds, 0,
            "Train until the model has N rounds, whatever num_round is");
  add_count(app, "--checkpoint-every", options.checkpoint_every, 1, "Save MODEL every N rounds");
  add_count(app, "--print-every", options.print_every, 1, "Print a line of progress every N rounds");

  app.option_defaults()->group("What the model keeps about its columns");
  detail::ColumnChoices& columns = options.columns;
  add_text(app, "--categorical", columns.categorical, "COLS", "Categories, besides the columns of text");
  add_text(app, "--log", columns.log, "COLS", "The trees see the logarithm of these features or labels");
  add_text(app, "--asinh", columns.asinh, "COLS", "The same with asinh, for values of either sign");
  add_repeated(app, "--offset", columns.offsets, "COLS=X", "Subtract X first");
  add_repeated(app, "--scale", columns.scales, "COLS=X", "Then divide by X, before any log or asinh");
  add_repeated(app, "--unit", columns.units, "COLS=TEXT", "Their unit");
  add_repeated(app, "--note", columns.notes, "COLS=TEXT", "A note on them");
  add_text(app, "--model-note", options.model_note, "TEXT", "A note on the whole model");
  app.set_version_flag("--help-markdown", detail::parameters_page())->group("");  // prints it and stops
  app.footer(detail::parameters_help());
}

void add_commands(CLI::App& app, Options& options, Words& words) {
  auto const add = [&](char const* name, Command command, char const* help) -> CLI::App& {
    return *app.add_subcommand(name, help)->callback([&options, command] { options.command = command; });
  };
  char const* const data = "Delimited text, LibSVM, NetCDF, or FILE.h5:/group; for many files, a pattern in quotes";
  char const* const model = "Kermes's .h5, XGBoost's .json or .ubj, or LightGBM's .txt";

  CLI::App& train = add("train", Command::train, "Train a model");
  add_path(train, "DATA", options.data, data);
  add_path(train, "MODEL", options.model, "Where to save it, such as model.h5 or FILE.h5:/group");
  add_reading(train, options, words);
  add_training(train, options);

  CLI::App& predict = add("predict", Command::predict, "Print a line of predictions for each row");
  add_path(predict, "MODEL", options.model, model);
  add_path(predict, "DATA", options.data, data);
  add_choice(predict, "--kind", options.kind,
             {"value", "margin", "leaf", "shap", "interactions", "jacobian", "error", "validity"},
             "What to print (default: value)");
  add_text(predict, "--out", options.out, "FILE", "Write text here, or HDF5 to FILE.h5 or FILE.h5:/name");
  add_rounds(predict, options);
  add_reading(predict, options, words);

  CLI::App& eval = add("eval", Command::eval, "Print the metrics of a model on labelled rows");
  add_path(eval, "MODEL", options.model, model);
  add_path(eval, "DATA", options.data, data);
  add_rounds(eval, options);
  add_reading(eval, options, words);

  CLI::App& validity = add("fit-validity", Command::fit_validity, "Give a model a check of where its rows lie");
  add_path(validity, "MODEL", options.model, model);
  add_path(validity, "DATA", options.data, "The rows that it was trained on");
  add_path(validity, "NEW", options.out, "Where to save it with the check; this may be MODEL");
  auto const set_share = [&options](std::string const& word) {
    options.false_alarms = detail::number_from<double>(word);
    if (!options.false_alarms) throw UsageError("--false-alarms " + word + ": give a share, such as 0.01");
  };
  validity
      .add_option_function<std::string>("--false-alarms", set_share,
                                        "The share of such rows that it may refuse (default: 0.01)")
      ->type_name("SHARE");
  add_reading(validity, options, words);

  CLI::App& convert = add("convert", Command::convert, "Write a model in another format");
  add_path(convert, "MODEL", options.model, model);
  add_path(convert, "NEW", options.out, "The file to write: .h5, or .json or .ubj for XGBoost");
  add_rounds(convert, options);

  CLI::App& inspect = add("inspect", Command::inspect, "Describe a model, or draw one of its trees");
  add_path(inspect, "MODEL", options.model, model);
  add_count(inspect, "--tree", options.tree, 0, "Print this tree for Graphviz");
  add_choice(inspect, "--importance", options.importance, {"weight", "gain", "cover", "total_gain", "total_cover"},
             "Print this measure of each feature as CSV")
      ->excludes("--tree");
  add_text(inspect, "--out", options.out, "FILE", "Write here, and not to standard output");
}

char delimiter_named(std::string const& word) {
  if (word == "tab" || word == "\\t") return '\t';
  if (word == "space") return ' ';
  if (word.size() != 1 || word == "\"") throw UsageError("--delimiter " + word + ": give one character, tab or space");
  return word[0];
}

bool is_setting(std::string const& word) {
  std::size_t const end = word.find_first_not_of("abcdefghijklmnopqrstuvwxyz_");
  return end != std::string::npos && word[end] == '=' && word.find(".h5") == std::string::npos;
}

/// `missing=-999` acts as `--missing -999`. XGBoost's habit `missing=0` spares labels and weights of 0.
void take_missing(std::string const& value, Options& options) {
  for (double const marker : Parameters{{"missing", value}}.missing)
    if (marker == 0)
      options.missing_features.push_back(marker);
    else
      options.text.missing_words.push_back(detail::shortest_text(marker));
}

void take_without(std::string const& list, Options& options) {
  std::vector<std::string> const flags = remembered_flags();
  for (std::string const& word : detail::split_list(list)) {
    std::string const& flag = options.without.emplace_back(detail::trimmed(word, "-"));
    if (std::find(flags.begin(), flags.end(), flag) == flags.end())
      throw UsageError(text("--without ", word, ": give some of ", detail::listed(flags, flags.size())));
  }
}

void take_settings(std::vector<std::string> const& words, Options& options) {
  if (options.command == Command::train && is_setting(options.model))
    throw UsageError("'" + options.model + "' stands where MODEL should: kermes train DATA MODEL [name=value ...]");
  for (std::string const& word : words) {
    std::size_t const equals = word.find('=');
    std::error_code unused;
    if (equals == std::string::npos)
      throw UsageError(text("'", word, "' is neither a flag nor of the form name=value",
                            std::filesystem::exists(word, unused) || std::filesystem::exists(options.model, unused)
                                ? "; for many files, put a pattern in quotes, such as 'plot_*.h5'"
                                : ""));
    auto const& [name, value] = options.settings.emplace_back(word.substr(0, equals), word.substr(equals + 1));
    if (name == "missing") take_missing(value, options);
    if (name != "nthread" && name != "n_jobs") continue;
    constexpr int max_threads = 4096;
    auto const threads = detail::number_from<int>(value);
    if (!threads || *threads > max_threads) throw UsageError(text(word, ": give a whole number up to ", max_threads));
    options.threads = std::max(*threads, 0);
  }
}

/// Names a misspelt command or flag, since the words after it then land in the wrong places.
std::string explained(CLI::App const& app, CLI::ParseError const& error) {
  CLI::App const& level = app.get_subcommands().empty() ? app : *app.get_subcommands()[0];
  std::string const see_help = text("see `kermes ", &level == &app ? "" : level.get_name() + " ", "--help`");
  std::vector<std::string> const unknown = level.remaining();
  if (unknown.empty()) return text(error.what(), "; ", see_help);
  std::vector<std::string> known;
  for (CLI::App const* command : level.get_subcommands({})) known.push_back(command->get_name());
  for (CLI::Option const* option : level.get_options())
    for (std::string const& name : option->get_lnames()) known.push_back("--" + name);
  return text("'", unknown[0], "' was not expected; ", detail::suggestion(unknown[0], known, see_help));
}

}  // namespace

Options parse_options(int argc, char const* const* argv) {
  Options options;
  Words words;
  CLI::App app("Gradient-boosted trees on Kokkos. `kermes COMMAND --help` says more.", "kermes");
  app.set_version_flag(
      "--version", detail::text("kermes ", KERMES_VERSION_MAJOR, '.', KERMES_VERSION_MINOR, '.', KERMES_VERSION_PATCH));
  app.require_subcommand(0, 1);
  add_commands(app, options, words);
  try {
    app.parse(argc, argv);
  } catch (CLI::Success const& request) {
    std::ostringstream help;
    app.exit(request, help, help);
    options.command = Command::help;
    options.help = std::string(detail::trimmed(help.str(), "\n")) + '\n';
    return options;
  } catch (CLI::ParseError const& error) {
    throw UsageError(explained(app, error));
  }
  if (options.command == Command::help)
    throw UsageError("give a command: train, predict, eval, fit-validity, convert or inspect; see `kermes --help`");
  take_settings(words.settings, options);
  if (!words.delimiter.empty()) options.text.delimiter = delimiter_named(words.delimiter);
  if (!words.decimal.empty()) options.text.decimal = words.decimal[0];
  for (std::string const& list : words.missing)
    for (std::string const& word : detail::split_list(list)) options.text.missing_words.push_back(word);
  for (std::string const& list : words.without) take_without(list, options);
  options.split = words.split == "columns" ? Split::columns : Split::rows;
  return options;
}

}  // namespace kermes::cli
