#pragma once

#include <kermes/detail/inference/packed_trees.hpp>
#include <kermes/model.hpp>
#include <vector>

namespace kermes::detail {

/// The features that some trees use, and how each one's values become keys.
class PackedInputs {
 public:
  PackedInputs() = default;
  PackedInputs(Model const& model, std::vector<Tree const*> const& trees);

  std::vector<Input> const& list() const { return inputs_; }
  std::vector<std::uint64_t> const& tables() const { return tables_; }
  /// How many of the first are the most often read.
  int hot() const { return hot_; }
  /// What holds for all inputs.
  Plain plain() const;

  int used_feature_of(int feature) const;
  /// The feature's entry in PackedTrees::term_slots.
  int term_feature_of(int feature) const;
  /// The lowest key that goes right at a numeric split.
  std::uint32_t key_of_split(Node const& node) const;

 private:
  void add(Model const& model, int column, Coding coding, std::vector<double> const& thresholds);

  int hot_ = 0;
  std::vector<Input> inputs_;
  std::vector<std::uint64_t> tables_;
};

}  // namespace kermes::detail
