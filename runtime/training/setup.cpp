#include "training/setup.hpp"

#include <algorithm>

#include "collectives/transport.hpp"
#include "parameters/parameter_table.hpp"

namespace kermes::detail {
namespace {

std::string on_first_rank(std::string text, Communicator const& ranks) {
  if (auto* transport = Access::transport(ranks)) transport->broadcast(text, 0);
  return text;
}

std::string listing(Parameters const& p) {
  std::string settings = text("num_round=", p.num_round, " early_stopping_rounds=", p.early_stopping_rounds,
                              " max_histogram_mib=", p.max_histogram_mib, " max_memory_mib=", p.max_memory_mib);
  for (std::string const& metric : p.eval_metric) settings += " eval_metric=" + metric;
  for (auto const& [name, value] : recorded(p)) settings += text(" ", name, "=", value);
  return settings;
}

void check_constraints(Parameters const& p, FeatureList const& features) {
  if (p.monotone_constraints.size() > features.size())
    fail("monotone_constraints has ", p.monotone_constraints.size(), " entries, but there are ", features.size(),
         " features");
  for (std::size_t f = 0; f < p.monotone_constraints.size(); ++f)
    if (p.monotone_constraints[f] != 0 && features[f].categorical)
      fail("monotone_constraints cannot apply to feature ", f, ", which is categorical");
  if (!p.feature_weights.empty() && p.feature_weights.size() != features.size())
    fail("feature_weights has ", p.feature_weights.size(), " entries, but there are ", features.size(), " features");
  for (auto const& set : p.interaction_constraints)
    for (int const f : set)
      if (f < 0 || f >= int(features.size()))
        fail("interaction_constraints names feature ", f, ", but there are ", features.size(), " features");
}

void check_exact(Parameters const& p, Model const& model, Communicator const& ranks) {
  auto const refuse = [](char const* what) {
    fail("tree_method=exact does not support ", what, "; use tree_method=hist");
  };
  if (ranks.size() > 1) refuse("more than one rank");
  if (p.multi_strategy == "multi_output_tree" && model.margins() > 1) refuse("multi_strategy=multi_output_tree");
  if (std::any_of(model.features.begin(), model.features.end(), [](Feature const& f) { return f.categorical; }))
    refuse("categorical features");
}

}  // namespace

Parameters agreed(Parameters const& parameters, Communicator const& ranks) {
  Parameters one_round = parameters;  // a Booster's caller decides how many there are
  one_round.num_round = std::min(parameters.num_round, 1);
  ranks.together([&] { validate(one_round); });
  std::string const mine = listing(parameters), first = on_first_rank(mine, ranks);
  ranks.together([&] {
    if (mine != first)
      fail("the ranks have unequal parameters: rank 0 has ", first, "; rank ", ranks.rank(), " has ", mine);
  });
  return parameters;
}

void require_supported(Parameters const& parameters, Model const& model, Communicator const& ranks) {
  ranks.together([&] {
    validate(model);
    check_constraints(parameters, model.features);
    if (parameters.booster == "dart" && std::any_of(model.trees.begin(), model.trees.end(),
                                                    [](Tree const& tree) { return !tree.linear_leaves.empty(); }))
      fail("booster=dart cannot go on from a model with linear leaves");
    if (parameters.tree_method == "exact") check_exact(parameters, model, ranks);
#ifndef KERMES_KOKKOS_KERNELS
    if (parameters.linear_tree) fail("linear_tree needs Kokkos Kernels; build with KERMES_KOKKOS_KERNELS=ON");
#endif
    if (parameters.linear_tree && ranks.over_columns().size() > 1)
      fail("linear_tree does not support columns split over ranks");
    if (parameters.max_memory_mib > 0 && ranks.over_columns().size() > 1)
      fail("max_memory_mib does not support columns split over ranks");
    if (std::any_of(model.features.begin(), model.features.end(), [](Feature const& f) { return f.zero_is_missing; }))
      fail("training does not support features with zero_is_missing; write NaN for missing values");
  });
  if (ranks.size() == 1) return;
  std::string const mine = text(content_hash(model)), first = on_first_rank(mine, ranks);
  ranks.together([&] {
    if (mine != first)
      fail("rank ", ranks.rank(),
           " differs from rank 0 in its descriptions of features, outputs or classes, in the model to go on from",
           ranks.over_columns().size() > 1 ? ", or in its labels" : "");
  });
}

std::vector<Field> margin_fields(std::vector<Field> const& labels, int margins, Link link) {
  bool const scaled =
      std::any_of(labels.begin(), labels.end(), [](Field const& f) { return !f.scaling.is_identity(); });
  bool const has_label_values =
      link == Link::identity || link == Link::exp || link == Link::sorted || link == Link::expectiles;
  bool const one_to_one = int(labels.size()) == margins;
  if (scaled && !(has_label_values && (one_to_one || labels.size() == 1)))
    fail("an output's scaling needs a regression objective");
  if (one_to_one) return labels;
  std::vector<Field> fields(margins);
  for (Field& field : fields)
    if (has_label_values) field = {"", labels[0].unit, labels[0].note, labels[0].scaling};
  return fields;
}

Parameters with_classes_of(Model const* from, Parameters parameters) {
  if (from && parameters.num_class == 0 && parameters.objective.rfind("multi:", 0) == 0)
    parameters.num_class = from->margins();
  return parameters;
}

void require_fit(Model const& from, Parameters const& parameters, Link link, int margins) {
  if (from.margins() != margins || from.link != link)
    fail("objective=", parameters.objective, " with ", margins,
         " outputs does not fit the model to go on from, which has objective=", from.objective, " and ",
         from.margins());
}

void require_room(Parameters const& parameters, int rounds, int margins, double host_bytes) {
  check_tree_count(parameters, rounds, margins);
  double const leaves = double(rounds) * parameters.num_parallel_tree * margins;
  double const trees = parameters.multi_strategy == "multi_output_tree" ? leaves / margins : leaves;
  double const bytes = trees * (sizeof(Tree) + 3 * sizeof(Node)) + 2 * leaves * sizeof(float);
  if (bytes > host_bytes)
    fail(trees, " trees need at least ", std::int64_t(bytes / (1 << 20)),
         " MiB, which is more than the host has; lower num_parallel_tree or num_round");
}

}  // namespace kermes::detail
