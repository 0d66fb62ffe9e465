#pragma once

#include <kermes/parameters.hpp>

#include "model/tree_list.hpp"

namespace kermes::detail {

/// Whether any tree is ever dropped.
inline bool drops_trees(Parameters const& p) { return p.booster == "dart" && (p.rate_drop > 0 || p.one_drop); }

/// The trees' weights under booster=dart. A model holds its leaves already weighted, and the weights follow from the
/// parameters alone, so a restart replays them.
class Dropout {
 public:
  /// As it stands after the model's first `rounds`. The parameters must outlive it.
  Dropout(Parameters const& parameters, Model const& model, int rounds);

  /// The trees that the next round's gradients come from.
  TreeList kept(Model const& model) const;

  /// Weighs the trees of the model's last round, and those that were dropped for it.
  void absorb(Model& model);

  /// The model just as it was after its first `rounds`.
  static Model rewound(Model model, Parameters const& parameters, int rounds);

 private:
  void draw();
  void end_round(std::size_t trees);

  Parameters const& parameters_;
  int round_ = 0;
  std::vector<double> weights_;
  std::vector<bool> dropped_;  // for the next round
};

}  // namespace kermes::detail
