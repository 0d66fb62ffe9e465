#pragma once

#include <kermes/dataset.hpp>
#include <kermes/targets.hpp>

#include "binning/coded_matrix.hpp"

namespace kermes::detail {

/// A Dataset, checked and agreed on by the ranks. Making one is collective.
template <class Exec>
struct Rows {
  /// `describing` is a model whose features and outputs the rows must fit, if there is one.
  Rows(Exec const& exec, Dataset<Exec> const& dataset, Model const* describing);

  /// A table of (margin, row) holding the model's prediction, from the base margins if there are any.
  Table<float, Exec> margins_of(Exec const& exec, Model const& model) const;

  /// Adds the model's trees from `first_tree` on.
  void add_trees(Exec const& exec, Model const& model, int first_tree, Table<float, Exec> const& margins) const;

  Feature const& feature(int column) const { return features[first_feature + column]; }
  /// How messages name one of this rank's columns.
  std::string column_name(int column) const;

  DatasetParts given;
  CodedMatrix x;
  int first_feature = 0;          // of this rank's columns
  std::vector<Feature> features;  // of all ranks
  std::vector<Field> outputs;     // one a label column
  Targets<Exec> targets;

 private:
  void agree_on_shapes();
  void describe(Model const* model);

  Array<Scaling, Exec> scalings_;
};

}  // namespace kermes::detail
