// Models from the objects of other libraries.
#include "formats/imported_tree.hpp"
#include "lightgbm/lightgbm.hpp"
#include "python/bindings.hpp"
#include "xgboost/xgboost.hpp"

namespace kermes::python {
namespace {

using Integers = Numbers<std::int64_t>;
using Reals = Numbers<double>;
using NodeValues = nb::ndarray<double const, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

std::vector<std::uint32_t> as_bits(std::vector<std::uint32_t> const& codes) {
  std::vector<std::uint32_t> bits;
  for (std::uint32_t const code : codes) {
    bits.resize(std::max<std::size_t>(bits.size(), code / 32 + 1));
    bits[code / 32] |= 1U << code % 32;
  }
  return bits;
}

/// Every array has an entry for each node. A leaf has no left child.
Tree tree_from(Integers const& left, Integers const& right, Integers const& feature, Reals const& threshold,
               Numbers<bool> const& missing_goes_left, Reals const& gain, Reals const& cover, NodeValues const& values,
               Integers const& leaf_ids, std::map<std::size_t, std::vector<std::uint32_t>> const& codes_going_right,
               int output) {
  Tree tree;
  tree.output = output;
  tree.width = int(values.shape(1));
  std::vector<detail::ForeignNode> linked(left.size());
  for (std::size_t n = 0; n < linked.size(); ++n) {
    Node& node = linked[n].node;
    node.cover = cover(n);
    if (left(n) < 0) {
      node.left = int(tree.leaf_ids.size());
      tree.leaf_ids.push_back(int(leaf_ids(n)));
      for (int k = 0; k < tree.width; ++k) tree.leaf_values.push_back(detail::leaf_value(values(n, k)));
      continue;
    }
    linked[n].left = left(n);
    linked[n].right = right(n);
    node.feature = int(feature(n));
    node.missing_goes_left = missing_goes_left(n);
    node.gain = gain(n);
    if (auto const set = codes_going_right.find(n); set != codes_going_right.end()) {
      node.category_set = int(tree.category_sets.size());
      tree.category_sets.push_back(as_bits(set->second));
    } else {
      node.threshold = threshold(n);
    }
  }
  tree.nodes = detail::arrange(linked);
  return tree;
}

Model model_from(FeatureParts const& features, std::vector<FieldParts> const& outputs,
                 std::vector<double> const& intercepts, std::string const& objective, Link link,
                 std::vector<Tree> trees, int trees_per_round, bool averages_rounds, bool absent_is_zero) {
  Model model;
  model.features = features_from(features);
  model.outputs = fields_from(outputs);
  for (double const intercept : intercepts) model.intercepts.push_back(detail::leaf_value(intercept));
  model.objective = objective;
  model.link = link;
  model.trees = std::move(trees);
  for (int end = trees_per_round; end <= int(model.trees.size()); end += trees_per_round)
    model.round_ends.push_back(end);
  model.averages_rounds = averages_rounds;
  model.lightgbm_inputs = absent_is_zero;
  validate(model);
  return model;
}

}  // namespace

void bind_imports(nb::module_& module) {
  nb::enum_<Link>(module, "Link")
      .value("identity", Link::identity)
      .value("sigmoid", Link::sigmoid)
      .value("exp", Link::exp)
      .value("softmax", Link::softmax);
  nb::class_<Tree>(module, "Tree").def_static("from_nodes", tree_from);
  module.def("from_trees", model_from);
  module.def("from_xgboost", [](nb::bytes const& file) { return detail::from_xgboost({file.c_str(), file.size()}); });
  module.def("from_lightgbm", [](std::string const& file) { return detail::from_lightgbm(file); });
}

}  // namespace kermes::python
