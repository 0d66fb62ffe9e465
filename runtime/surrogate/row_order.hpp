#pragma once

#include <kermes/forest.hpp>
#include <memory>

namespace kermes::detail {

/// The names and units of the model's features; empty if they have no names.
std::vector<Binding> bindings_of(Model const& model);

/// Where each of the model's features stands among the caller's fields.
std::vector<int> positions_in(std::vector<Binding> const& fields, std::vector<Binding> const& features);

/// Keeps a model's predictor and its validity check from reading one row in two orders. A Forest and a Domain know
/// nothing of each other, so each holds one of these, and those of one model share what it is used for.
class RowOrderGuard {
 public:
  enum Use { reordered_predictor, unbound_check };

  explicit RowOrderGuard(Model const& model);

  /// Lasts as long as this guard. Throws if the model is in the other use.
  void claim(Use use) const;

 private:
  std::string model_;
  mutable std::shared_ptr<Use const> use_;
};

}  // namespace kermes::detail
