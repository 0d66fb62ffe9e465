#pragma once

#include <kermes/dataset.hpp>
#include <kermes/parameters.hpp>

#include "binning/coded_matrix.hpp"
#include "model/tree_list.hpp"
#include "objectives/targets.hpp"
#include "training/batches.hpp"

namespace kermes::detail {

/// A Dataset, checked and agreed on by the ranks. Making one is collective.
template <class Exec>
struct Rows {
  /// `describing` is a model whose features and outputs the rows must fit, if there is one. `training` are the
  /// parameters, if these are the rows to train on.
  Rows(Exec const& exec, Dataset<Exec> const& dataset, Model const* describing, Values values,
       Parameters const* training = nullptr);

  /// Marks the features of this rank's flagged columns as doubles, on all ranks.
  void mark_doubles(Exec const& exec, std::vector<std::uint8_t> const& flags);

  /// A table of (margin, row) holding the base margins if there are any, or else the model's intercepts.
  Table<float, Exec> starting_margins(Exec const& exec, Model const& model) const;
  /// The same with all the model's trees added.
  Table<float, Exec> margins_of(Exec const& exec, Model const& model) const;
  /// Adds some of the model's trees, and waits.
  void add_trees(Exec const& exec, Model const& model, TreeList const& trees, Table<float, Exec> const& margins) const;

  /// Whether `x` has only its shape, and its values come batch by batch.
  bool is_streamed() const { return !first_rows_.empty(); }

  /// Calls visit(a batch of x, coded as `whole` is; its first row) until all of this rank's rows have come.
  template <class Visit>
  void for_each_batch(Exec const& exec, CodedMatrix whole, Visit const& visit) const {
    if (!is_streamed()) return visit(whole, 0);
    for (int batch = 0; batch < given.batches; ++batch) {
      if (first_rows_[batch] == first_rows_[batch + 1]) continue;
      auto const parts = read_again(given, batch, first_rows_[batch + 1] - first_rows_[batch]);
      whole.raw = parts->x.matrix;
      visit(whole, first_rows_[batch]);
      wait_for(exec);
    }
  }

  /// As in `x`, between this rank's columns and its features.
  int feature_of(int column) const { return x.occurring ? occurring_[column] : column; }
  int column_of(int feature) const;
  Feature const& feature(int column) const { return features[first_feature + feature_of(column)]; }
  /// How messages name one of this rank's columns.
  std::string column_name(int column) const;

  mutable RowMemory<Exec> memory;
  DatasetParts given;
  CodedMatrix x;
  int first_feature = 0;       // of this rank's columns
  FeatureList features;        // of all ranks
  std::vector<Field> outputs;  // one a label column
  std::vector<double> missing_values;
  Targets<Exec> targets;
  // What a row counts for in the choice of bins: its weight, or with tree_method=approx its hessian.
  RowWeights emphases;
  float mean_emphasis = 1;   // of the rows that have a weight
  std::int64_t entries = 0;  // of this rank's sparse x

 private:
  void agree_on_shapes();
  void describe(Model const* model);
  void list_occurring(Exec const& exec);
  void code_columns(Exec const& exec);

  std::vector<std::int64_t> first_rows_;  // of the batches, if x is streamed
  bool any_rank_streams_ = false;
  std::vector<std::int32_t> occurring_;
  Array<std::int32_t, Exec> device_occurring_;
  Array<Scaling, Exec> scalings_;
  Array<std::uint8_t, Exec> doubles_;
  Array<std::uint64_t, Exec> markers_;
};

}  // namespace kermes::detail
