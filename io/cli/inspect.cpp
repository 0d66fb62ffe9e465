#include <algorithm>
#include <iomanip>
#include <kermes/importance.hpp>
#include <kermes/io.hpp>
#include <numeric>

#include "cli/commands.hpp"
#include "cli/destinations.hpp"
#include "cli/graphviz.hpp"
#include "cli/output.hpp"
#include "cli/report.hpp"
#include "formats/node_labels.hpp"
#include "parameters/nearest_name.hpp"
#include "parameters/number_text.hpp"

namespace kermes::cli {
namespace {

using detail::feature_name;
using detail::listed;
using detail::scaled_name;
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

std::string smooth_sizes(Model const& model) {
  std::map<int, int> by_degree;
  std::size_t leaves = 0;
  for (SmoothTree const& tree : model.smooth.trees) {
    leaves += tree.leaves.size();
    for (SmoothLeaf const& leaf : tree.leaves) ++by_degree[tree.degree(leaf.coefficients.size() / model.margins())];
  }
  std::string degrees;
  for (auto const& [degree, count] : by_degree)
    degrees += text(degrees.empty() ? "" : ", ", count, " of degree ", degree);
  return entry("trees", text(model.rounds(), " smooth, with ", leaves, " leaves")) + entry("degrees", degrees) +
         entry("bytes", text(to_bytes(model).size()));
}

std::string held_out_errors(Model const& model, std::size_t output) {
  if (model.smooth.trees.empty()) return "";
  SmoothTree const& last = model.smooth.trees.back();
  Scaling const& scaling = model.outputs[output].scaling;
  bool const is_relative = scaling.transform == Transform::log && scaling.offset == 0;
  return entry("error",
               text(std::setprecision(2), last.rms_errors[output], " RMS and ", last.max_errors[output], " at most",
                    is_relative             ? ", relative"
                    : scaling.is_identity() ? ""
                                            : ", after its scaling",
                    ", on held-out rows"));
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
    std::string const intercept = model.is_smooth() ? "" : "; intercept " + shortest_text(model.intercepts[k]);
    lines += entry("output", field_text(name, output) + intercept) + held_out_errors(model, k);
  }
  return lines;
}

std::string feature_text(Model const& model, std::size_t j) {
  constexpr std::size_t max_categories = 8;
  Feature const& feature = model.features[j];
  std::string about = field_text(feature_name(model, j), feature);
  if (feature.categorical) about += ", categorical";
  if (!feature.categories.empty()) about += ": " + listed(feature.categories, max_categories);
  return about;
}

std::string feature_list(Model const& model) {
  std::string lines;
  for (std::size_t j = 0; j < model.features.size(); ++j) lines += entry("feature", feature_text(model, j));
  return lines;
}

/// In the model's order. Of a long list, it shows only the features that a tree uses.
std::string feature_table(Model const& model) {
  constexpr std::size_t max_shown_in_full = 200;
  std::vector<double> const splits = importances(model, Importance::weight);
  std::vector<double> const gains = importances(model, Importance::total_gain);
  double const all_gain = std::accumulate(gains.begin(), gains.end(), 0.0);
  std::string table = "\nFeature importance\n  number   splits  total gain   share  name\n";
  for (std::size_t j = 0; j < model.features.size(); ++j) {
    if (splits[j] == 0 && model.features.size() > max_shown_in_full) continue;
    table += text(std::setw(8), j, std::setw(9), std::int64_t(splits[j]), std::setw(12), std::setprecision(4), gains[j],
                  std::setw(7), std::fixed, std::setprecision(1), all_gain > 0 ? 100 * gains[j] / all_gain : 0, "%  ",
                  printable(feature_text(model, j)), '\n');
  }
  return table;
}

/// How the model reads rows: its flags, its markers, and the features that it compares as doubles.
std::string reading_text(Model const& model) {
  constexpr std::size_t max_doubles = 200;
  std::string flags;
  for (auto const& [flag, value] : model.data_options) flags += text(flags.empty() ? "--" : " --", flag, ' ', value);
  std::vector<std::string> markers, doubles;
  markers.reserve(model.missing_values.size());
  for (double const marker : model.missing_values) markers.push_back(shortest_text(marker));
  for (auto const& [j, feature] : model.features.stored())
    if (feature.is_double && !model.is_smooth()) doubles.push_back(feature_name(model, j));
  return entry("remembers", flags) + entry("missing", listed(markers, markers.size())) +
         entry("doubles", listed(doubles, max_doubles));
}

std::string validity_text(Model const& model) {
  Validity const& validity = model.validity;
  if (validity.ranges.size() != 2 * model.features.size()) return "";
  std::string lines = entry("validity", text("accepts scores up to ", validity.threshold / 8.0));
  for (std::size_t j = 0; j < model.features.size(); ++j)
    lines += entry("range",
                   text(feature_name(model, j), " from ", validity.ranges[2 * j], " to ", validity.ranges[2 * j + 1]));
  for (std::size_t at = 0; at + 4 <= validity.grids.size(); at += 4) {
    std::vector<std::string> names;
    for (std::size_t axis = at; axis < at + 3; ++axis)
      if (std::size_t(validity.grids[axis]) < model.features.size())
        names.push_back(feature_name(model, validity.grids[axis]));
    lines += entry("grid", text(listed(names), ", in ", 1 << (validity.grids[at + 3] & 7), " bins each"));
  }
  return lines;
}

std::string surrogate_text(Model const& model) {
  if (!model.is_checkpoint()) return "";
  SurrogateState const& state = model.surrogate;
  SurrogateCounts const& counts = state.counts;
  std::string lines = entry("surrogate", text(counts.hits, " hits, ", counts.fallbacks, " fallbacks, ",
                                              state.rows.size() / (model.features.size() + model.outputs.size()),
                                              " rows kept", counts.is_full ? "; its memory is full" : ""));
  lines += entry("audits", text(counts.failed_audits, " of ", counts.audits, " failed; the worst error was ",
                                std::setprecision(2), counts.worst_audit, " of its tolerance"));
  for (Tolerance const& tolerance : state.tolerances)
    lines += entry("tolerance", text(tolerance.absolute, " absolute and ", tolerance.relative, " relative, from ",
                                     tolerance.min, " to ", tolerance.max));
  return lines;
}

std::string summary(Model const& model) {
  std::string parameters;
  for (auto const& [name, value] : model.parameters)
    parameters += text(parameters.empty() ? "" : " ", name, '=', value);
  return entry("objective", model.objective) + entry("rounds", text(model.rounds())) +
         entry("best round", model.best_round < 0 ? "" : text(model.best_round, ", counted from 0")) +
         entry("best score", model.best_score ? shortest_text(*model.best_score) : "") +
         (model.is_smooth() ? smooth_sizes(model) : entry("trees", tree_sizes(model))) +
         entry("features", text(model.features.size())) + outputs_text(model) +
         entry("classes", listed(model.classes, model.classes.size())) + entry("parameters", parameters) +
         reading_text(model) + validity_text(model) + surrogate_text(model) + entry("note", model.note) +
         entry("hash", hash_text(model)) + (model.is_smooth() ? feature_list(model) : feature_table(model));
}

std::string importance_csv(Model const& model, std::string const& measure) {
  std::vector<double> const values = importances(model, detail::importance_named(measure));
  std::string csv = "feature," + measure + '\n';
  for (std::size_t j = 0; j < values.size(); ++j)
    csv += csv_cell(feature_name(model, j)) + ',' + shortest_text(values[j]) + '\n';
  return csv;
}

}  // namespace

void inspect(Options const& options) {
  Communicator const alone;
  require_apart(options.out, {options.model}, alone);
  require_text_destination(options.out, alone);
  Model const model = load(options.model);
  if (options.tree) return write_all(options.out, graphviz(model, *options.tree), alone);
  write_all(options.out, options.importance.empty() ? summary(model) : importance_csv(model, options.importance),
            alone);
}

}  // namespace kermes::cli
