#pragma once

#include <kermes/dataset.hpp>

#include "training/row_memory.hpp"

namespace kermes::detail {

/// Whether the features of rows that come in batches are read again whenever they are needed, or kept.
enum class Values { streamed, kept };

/// A data set with the arrays of its batches joined.
struct JoinedBatches {
  DatasetParts parts;
  /// Where each batch's rows begin, and their number, if x is streamed. It then has only its shape.
  std::vector<std::int64_t> first_rows;

  /// Reads a batch again, for its x.
  DatasetParts read(int batch) const;
};

/// Reads each batch once. A sparse x is always kept. A data set that has no batches comes back as it is.
template <class Exec>
JoinedBatches join_batches(Exec const& exec, DatasetParts const& data, Values values, RowMemory<Exec>& memory);

}  // namespace kermes::detail
