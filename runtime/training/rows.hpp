#pragma once

#include <kermes/dataset.hpp>
#include <kermes/parameters.hpp>

#include "binning/coded_matrix.hpp"
#include "objectives/targets.hpp"

namespace kermes::detail {

/// A Dataset, checked and agreed on by the ranks. Making one is collective.
template <class Exec>
struct Rows {
  /// `describing` is a model whose features and outputs the rows must fit, if there is one. `training` are the
  /// parameters, if these are the rows to train on.
  Rows(Exec const& exec, Dataset<Exec> const& dataset, Model const* describing, Parameters const* training = nullptr);

  /// Marks the features of this rank's flagged columns as doubles, on all ranks.
  void mark_doubles(Exec const& exec, std::vector<std::uint8_t> const& flags);

  /// A table of (margin, row) holding the model's prediction, from the base margins if there are any.
  Table<float, Exec> margins_of(Exec const& exec, Model const& model) const;

  /// Adds the model's trees from `first_tree` on.
  void add_trees(Exec const& exec, Model const& model, int first_tree, Table<float, Exec> const& margins) const;

  /// As in `x`, between this rank's columns and its features.
  int feature_of(int column) const { return x.occurring ? occurring_[column] : column; }
  int column_of(int feature) const;
  Feature const& feature(int column) const { return features[first_feature + feature_of(column)]; }
  /// How messages name one of this rank's columns.
  std::string column_name(int column) const;

  DatasetParts given;
  CodedMatrix x;
  int first_feature = 0;       // of this rank's columns
  FeatureList features;        // of all ranks
  std::vector<Field> outputs;  // one a label column
  std::vector<double> missing_values;
  Targets<Exec> targets;
  float mean_weight = 1;     // of the rows that have one
  std::int64_t entries = 0;  // of this rank's sparse x

 private:
  void agree_on_shapes();
  void describe(Model const* model);
  void list_occurring(Exec const& exec);
  void code_columns(Exec const& exec);

  std::vector<std::int32_t> occurring_;
  Array<std::int32_t, Exec> device_occurring_;
  Array<Scaling, Exec> scalings_;
  Array<std::uint8_t, Exec> doubles_;
  Array<std::uint64_t, Exec> markers_;
};

}  // namespace kermes::detail
