#include "cli/remembered.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "parameters/number_text.hpp"

namespace kermes::cli {
namespace {

using detail::ColumnChoices;

struct Role {
  char const* flag;
  std::string ColumnChoices::*columns;
};

constexpr Role roles[] = {{"label", &ColumnChoices::label},
                          {"weight", &ColumnChoices::weight},
                          {"group", &ColumnChoices::group},
                          {"row-id", &ColumnChoices::row_id},
                          {"base-margin", &ColumnChoices::base_margin},
                          {"features", &ColumnChoices::features},
                          {"ignore", &ColumnChoices::ignore}};

bool has_named_features(Model const& model) { return !model.features.empty() && !model.features[0].name.empty(); }

bool chooses_features(std::string const& flag) { return flag == "features" || flag == "ignore"; }

bool applies(std::string const& flag, Options const& options, Model const& model) {
  // Rows to predict often hold only the features. Without its base margin, though, a prediction is wrong.
  if (options.command == Command::predict) return flag == "base-margin";
  if (chooses_features(flag)) return options.columns.features.empty() && options.columns.ignore.empty();
  // A score does not depend on the ids, but where features go by position their column must be passed over.
  return flag != "row-id" || options.command != Command::eval || !has_named_features(model);
}

std::optional<double> finite_number(std::string const& word) {
  std::optional<double> const value = detail::number_from<double>(word);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

template <class Words>
std::string joined(Words const& words) {
  std::string list;
  for (std::string const& word : words) list += (list.empty() ? "" : ",") + word;
  return list;
}

bool is_numbers(std::string const& list) {
  return !list.empty() && list.find_first_not_of("0123456789-, ") == std::string::npos;
}

/// Empty unless all have names that a list can hold.
std::string names_of(std::vector<Field> const& outputs) {
  std::vector<std::string> names;
  for (Field const& output : outputs) {
    if (output.name.empty() || (outputs.size() > 1 && output.name.find(',') != std::string::npos)) return "";
    names.push_back(output.name);
  }
  return joined(names);
}

}  // namespace

std::vector<std::string> remembered_flags() {
  std::vector<std::string> flags;
  for (Role const& role : roles) flags.emplace_back(role.flag);
  flags.emplace_back("missing");
  return flags;
}

Options with_remembered(Options options, Model& model) {
  for (std::string const& flag : options.without) {
    model.data_options.erase(flag);
    if (flag != "missing") continue;
    model.missing_values.clear();
    model.parameters.erase("missing");
  }
  Options const given = options;
  for (Role const& role : roles) {
    auto const kept = model.data_options.find(role.flag);
    if (kept == model.data_options.end() || !(given.columns.*role.columns).empty() || !applies(role.flag, given, model))
      continue;
    options.columns.*role.columns = kept->second;
    options.remembered.insert(*kept);
  }
  if (auto const kept = model.data_options.find("missing"); kept != model.data_options.end())
    for (std::string const& word : detail::split_list(kept->second)) options.text.missing_words.push_back(word);
  return options;
}

std::map<std::string, std::string> data_options(Options const& options, detail::Schema const& rows,
                                                Model const& model) {
  std::map<std::string, std::string> kept;
  ColumnChoices columns = options.columns;
  // A name finds the label in a file of another order too, and the model's outputs may already give it.
  if (is_numbers(columns.label) && has_named_features(model)) {
    // Rows that were read for an earlier model do not tell their label's name.
    auto const earlier = model.data_options.find("label");
    std::string const names = names_of(rows.outputs);
    if (!names.empty())
      columns.label = names;
    else if (earlier != model.data_options.end() && !is_numbers(earlier->second))
      columns.label = earlier->second;
  }
  if (columns.label == names_of(model.outputs)) columns.label.clear();
  for (Role const& role : roles)
    if (!(columns.*role.columns).empty() && !(chooses_features(role.flag) && has_named_features(model)))
      kept[role.flag] = columns.*role.columns;

  std::set<std::string> words;
  for (std::string const& word : options.text.missing_words)
    if (!word.empty()) words.insert(finite_number(word) ? detail::shortest_text(*finite_number(word)) : word);
  if (!words.empty()) kept["missing"] = joined(words);
  return kept;
}

void add_missing_values(Options const& options, std::vector<double>& values) {
  std::set<double> all(values.begin(), values.end());
  all.insert(options.missing_features.begin(), options.missing_features.end());
  for (std::string const& word : options.text.missing_words)
    if (auto const value = finite_number(word)) all.insert(*value);
  values.assign(all.begin(), all.end());
}

std::string remembered_hint(Options const& options, std::string const& message) {
  auto const mentions = [&](std::string const& words) { return message.find(words) != std::string::npos; };
  std::vector<std::string> named, all;
  for (auto const& [flag, columns] : options.remembered) {
    all.push_back(flag);
    if (mentions("--" + flag + ' ') || mentions("--" + flag + ':') || mentions("'" + columns + "'"))
      named.push_back(flag);
  }
  if (named.empty() && (mentions("column") || mentions("dataset") || mentions("LibSVM"))) named = all;
  if (named.empty()) return "";
  std::string hint = ". The model was trained with";
  for (std::string const& flag : named) hint += " --" + flag + ' ' + options.remembered.at(flag);
  return hint + "; name other columns, or give --without " + joined(named);
}

}  // namespace kermes::cli
