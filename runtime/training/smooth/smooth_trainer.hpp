#pragma once

#include <optional>

#include "training/smooth/judge.hpp"
#include "training/smooth/list_scanner.hpp"

namespace kermes::detail {

/// Adds smooth trees to a model, one a round. Every call is collective.
template <class Exec>
class SmoothTrainer {
 public:
  /// `values` has a row of a SmoothTable for each row, and is overwritten: finite inputs in the model's order, with
  /// categories as codes, finite labels, and the weight itself. Without trees, `start` only lists the inputs, where a
  /// categorical one has any rank.
  SmoothTrainer(Exec const& exec, Communicator const& ranks, Table<double, Exec> const& values, SmoothModel start,
                SmoothSettings settings);

  /// Fits a tree to the residuals. Returns false, and changes nothing, if it does not lower the held-out error.
  bool step();

  SmoothModel const& model() const { return model_; }

  /// For each output, the model's held-out errors.
  struct Errors {
    std::vector<double> rms, max;
  };
  Errors const& errors() const { return errors_; }

 private:
  void merge_copies();
  void rank_categories(int input, Extent const& codes);
  Errors errors_after(int tree);
  void keep_residuals();

  Exec exec_;
  Communicator ranks_;
  Table<double, Exec> values_;
  SmoothModel model_;
  SmoothSettings settings_;
  SmoothTable table_;
  Array<std::uint32_t, Exec> keys_;
  ListScanner<Exec> scanner_;
  RowLists all_;  // one list: the distinct rows that have weight
  std::vector<Extent> labels_;
  std::optional<Judge> judge_;
  Array<double, Exec> next_;  // the residuals after the tree that is being tried
  Errors errors_;
};

}  // namespace kermes::detail
