#include <algorithm>
#include <iomanip>
#include <kermes/importance.hpp>
#include <kermes/io.hpp>
#include <numeric>

#include "cli/commands.hpp"
#include "cli/graphviz.hpp"
#include "cli/output.hpp"
#include "cli/report.hpp"
#include "nearest_name.hpp"
#include "number_text.hpp"

namespace kermes::cli {
namespace {

using detail::listed;
using detail::shortest_text;
using detail::text;

std::string entry(std::string const& name, std::string const& value) {
  return value.empty() ? "" : text(std::left, std::setw(12), name, printable(value), '\n');
}

std::string tree_sizes(Model const& model) {
  std::size_t leaves = 0;
  int deepest = 0;
  bool linear = false;
  for (Tree const& tree : model.trees) {
    std::vector<int> depths(tree.nodes.size());
    for (std::size_t n = 0; n < tree.nodes.size(); ++n)
      if (Node const& node = tree.nodes[n]; !node.is_leaf()) depths[node.left] = depths[node.left + 1] = depths[n] + 1;
    deepest = std::max(deepest, *std::max_element(depths.begin(), depths.end()));
    leaves += (tree.nodes.size() + 1) / 2;
    linear = linear || !tree.linear_leaves.empty();
  }
  return text(model.trees.size(), ", with ", leaves, linear ? " linear" : "", " leaves, down to depth ", deepest);
}

std::string field_text(std::string const& name, Field const& field) {
  std::string line = name;
  if (!field.unit.empty()) line += " [" + field.unit + "]";
  if (!field.scaling.is_identity()) line += ", as " + scaled_name(name, field.scaling);
  if (!field.note.empty()) line += ": " + field.note;
  return line;
}

std::string outputs_text(Model const& model) {
  std::string lines;
  for (std::size_t k = 0; k < model.outputs.size(); ++k) {
    Field const& output = model.outputs[k];
    std::string const name = output.name.empty() ? "y" + std::to_string(k) : output.name;
    lines += entry("output", field_text(name, output) + "; intercept " + shortest_text(model.intercepts[k]));
  }
  return lines;
}

/// In the model's order. Of a long list, it shows only the features that a tree uses.
std::string feature_table(Model const& model) {
  constexpr std::size_t most_shown_in_full = 200;
  constexpr std::size_t most_categories = 8;
  std::vector<double> const splits = importances(model, Importance::weight);
  std::vector<double> const gains = importances(model, Importance::total_gain);
  double const all_gain = std::accumulate(gains.begin(), gains.end(), 0.0);
  std::string table = "\nFeature importance\n  number   splits  total gain   share  name\n";
  for (std::size_t j = 0; j < model.features.size(); ++j) {
    if (splits[j] == 0 && model.features.size() > most_shown_in_full) continue;
    Feature const& feature = model.features[j];
    std::string about = field_text(feature_name(model, j), feature);
    if (feature.categorical) about += ", categorical";
    if (!feature.categories.empty()) about += ": " + listed(feature.categories, most_categories);
    table += text(std::setw(8), j, std::setw(9), std::int64_t(splits[j]), std::setw(12), std::setprecision(4), gains[j],
                  std::setw(7), std::fixed, std::setprecision(1), all_gain > 0 ? 100 * gains[j] / all_gain : 0, "%  ",
                  printable(about), '\n');
  }
  return table;
}

std::string summary(Model const& model) {
  std::string parameters;
  for (auto const& [name, value] : model.parameters)
    parameters += text(parameters.empty() ? "" : " ", name, '=', value);
  return entry("objective", model.objective) + entry("rounds", text(model.rounds())) +
         entry("best round", model.best_round < 0 ? "" : text(model.best_round, ", counted from 0")) +
         entry("trees", tree_sizes(model)) + entry("features", text(model.features.size())) + outputs_text(model) +
         entry("classes", listed(model.classes, model.classes.size())) + entry("parameters", parameters) +
         entry("note", model.note) + entry("hash", hash_text(model)) + feature_table(model);
}

std::string importance_csv(Model const& model, std::string const& measure) {
  static std::map<std::string, Importance> const measures = {{"weight", Importance::weight},
                                                             {"gain", Importance::gain},
                                                             {"cover", Importance::cover},
                                                             {"total_gain", Importance::total_gain},
                                                             {"total_cover", Importance::total_cover}};
  std::vector<double> const values = importances(model, measures.at(measure));
  std::string csv = "feature," + measure + '\n';
  for (std::size_t j = 0; j < values.size(); ++j)
    csv += csv_cell(feature_name(model, j)) + ',' + shortest_text(values[j]) + '\n';
  return csv;
}

}  // namespace

void inspect(Options const& options, Communicator const& ranks) {
  require_writable(options.out, {options.model}, ranks);
  Model const model = load(options.model, ranks);
  if (options.tree) return write_all(options.out, graphviz(model, *options.tree), ranks);
  write_all(options.out, options.importance.empty() ? summary(model) : importance_csv(model, options.importance),
            ranks);
}

}  // namespace kermes::cli
