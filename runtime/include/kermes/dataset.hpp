#pragma once

#include <functional>
#include <kermes/communicator.hpp>
#include <kermes/detail/as_matrix.hpp>
#include <kermes/model.hpp>
#include <memory>

namespace kermes {
namespace detail {

struct DatasetParts {
  HeldMatrix x, y, weights, row_ids, groups, base_margins;
  FeatureList features;
  std::vector<Field> outputs;
  std::vector<std::string> classes;
  Communicator communicator;
  // If the rows come in batches, the arrays above are absent.
  int batches = 0;
  std::function<std::shared_ptr<DatasetParts const>(int)> read_batch;
};

}  // namespace detail

/// Rows to train or evaluate on. It copies nothing: the caller's arrays are read, and checked, when it is used.
/// An array is a View, fields(...), a KokkosSparse::CrsMatrix (x only) or a Matrix, in memory that Exec reaches.
template <class Exec = Kokkos::DefaultExecutionSpace>
class Dataset {
 public:
  /// x is rows by features; y has one label a row, or a column for each output.
  template <class X, class Y>
  Dataset(Exec const& /*exec*/, X const& x, Y const& y) {
    parts_->x = detail::hold<Exec>(x);
    parts_->y = detail::hold<Exec>(y);
  }

  // A move copies, so that no data set is left without parts.
  Dataset(Dataset const&) = default;
  Dataset& operator=(Dataset const&) = default;

  /// Rows that come in `count` batches, each with its own weights and the like: the model is that of all in one array.
  /// read(i) gives batch i, whose arrays must hold until its next call. It is called several times for each batch, and
  /// must give the same rows each time. Descriptions are those set here, or else those of the first batch.
  static Dataset in_batches(int count, std::function<Dataset(int)> read) {
    if (count < 0 || !read) detail::fail("rows in batches need a count of 0 or more, and a function that reads one");
    Dataset data;
    data.parts_->batches = count;
    data.parts_->read_batch = [read = std::move(read)](int batch) { return read(batch).parts_; };
    return data;
  }

  /// One a row. In ranking, the rows of a group have one weight.
  template <class Weights>
  Dataset& set_weights(Weights const& weights) {
    return set(&Parts::weights, detail::hold<Exec>(weights));
  }

  /// Integers, distinct over all ranks. With them, the order and distribution of rows do not affect the model.
  template <class Ids>
  Dataset& set_row_ids(Ids const& ids) {
    return set(&Parts::row_ids, detail::hold_identities<Exec>(ids));
  }

  /// The query of each row, as an integer. The rows of a query are adjacent, and on one rank.
  template <class Queries>
  Dataset& set_groups(Queries const& queries) {
    return set(&Parts::groups, detail::hold_identities<Exec>(queries));
  }

  /// Rows by margins. They replace the intercept.
  template <class Margins>
  Dataset& set_base_margins(Margins const& margins) {
    return set(&Parts::base_margins, detail::hold<Exec>(margins));
  }

  /// Names, units and scalings, and which features are categorical: one entry for each column of x.
  Dataset& set_features(FeatureList features) { return set(&Parts::features, std::move(features)); }

  /// One entry for each column of y.
  Dataset& set_outputs(std::vector<Field> outputs) { return set(&Parts::outputs, std::move(outputs)); }

  /// The name of each class, for the model to keep.
  Dataset& set_classes(std::vector<std::string> classes) { return set(&Parts::classes, std::move(classes)); }

  /// Makes every use of this data set a collective call.
  Dataset& set_communicator(Communicator ranks) { return set(&Parts::communicator, std::move(ranks)); }

 private:
  friend struct detail::Access;
  using Parts = detail::DatasetParts;
  Dataset() = default;

  template <class T>
  Dataset& set(T Parts::*part, T value) {
    if (parts_.use_count() > 1) parts_ = std::make_shared<Parts>(*parts_);
    (*parts_).*part = std::move(value);
    return *this;
  }

  // They are too large for a small stack. Copies share them until one changes.
  std::shared_ptr<Parts> parts_ = std::make_shared<Parts>();
};

}  // namespace kermes
