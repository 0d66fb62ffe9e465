#pragma once

#include <kermes/dataset.hpp>

#include "training/row_memory.hpp"

namespace kermes::detail {

/// Whether the features of rows that come in batches are read again whenever they are needed, or kept.
enum class Values { streamed, kept };

/// Reads each batch once, and puts their joined arrays into `data`. A sparse x is always kept. A streamed x gets only
/// its shape, and the result then says where each batch's rows begin, and how many there are.
template <class Exec>
std::vector<std::int64_t> join_batches(Exec const& exec, DatasetParts& data, Values values, RowMemory<Exec>& memory);

/// Reads a batch again, for its x, which had `rows` rows.
std::shared_ptr<DatasetParts const> read_again(DatasetParts const& data, int batch, std::int64_t rows);

}  // namespace kermes::detail
