#pragma once

#include "table/table.hpp"

namespace kermes::cli {

/// A mistake in the command line, as opposed to one in the files.
class UsageError : public Error {
 public:
  using Error::Error;
};

enum class Command { help, train, predict, eval, fit_validity, convert, inspect };

struct Options {
  Command command = Command::help;
  std::string help;  // what to print in place of a command

  std::string data, model, out, report;
  std::vector<std::pair<std::string, std::string>> settings;
  detail::ColumnChoices columns;
  detail::TextOptions text;
  std::vector<double> missing_features;           // markers that hold for no other column
  std::vector<std::string> without;               // flags that a model is to forget
  std::map<std::string, std::string> remembered;  // flags that came from a model
  Split split = Split::rows;
  int threads = 0;  // 0: as the environment says
  bool quiet = false;

  std::vector<std::string> valid;
  std::string from, model_note;
  int checkpoint_every = 0;
  int print_every = 0;
  std::optional<int> total_rounds;

  std::string kind = "value";
  std::string rounds;
  bool best_round = false;

  std::optional<double> false_alarms;

  std::optional<int> tree;
  std::string importance;
};

Options parse_options(int argc, char const* const* argv);

}  // namespace kermes::cli
