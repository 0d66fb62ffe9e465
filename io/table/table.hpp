#pragma once

#include <functional>
#include <kermes/communicator.hpp>
#include <kermes/model.hpp>
#include <optional>

#include "table/block.hpp"

// Data files as the command reads them: delimited text, LibSVM, HDF5 and NetCDF.
namespace kermes::detail {

/// How a delimited file is written. What is left unset is worked out from its first lines.
struct TextOptions {
  std::optional<char> delimiter;  // ' ' stands for runs of spaces and tabs
  std::optional<char> decimal;
  std::optional<bool> header;
  std::int64_t skip_lines = 0;
  std::vector<std::string> missing_words;  // besides the usual ones; numbers match by value, in every format
};

/// Which columns do what. Each is a list of names and numbers, as the user typed it.
struct ColumnChoices {
  std::string label, weight, group, row_id, base_margin, features, ignore;
  std::string categorical, log, asinh;
  std::vector<std::string> units, notes, offsets, scales;  // each "COLS=VALUE"
};

enum class Labels {
  unused,            // in prediction
  numbers,           // as they stand
  two_classes,       // 0 to 1 as they stand; otherwise two distinct labels
  numbered_classes,  // numbers as they stand; otherwise the distinct labels
  classes,           // the distinct labels
};

/// What a model, or the training rows, fixed about the columns.
struct Schema {
  FeatureList features;
  std::vector<Field> outputs;
  std::vector<std::string> classes;
  /// The training rows were doubles, so any feature may yet become `is_double`.
  bool doubles = false;
  /// As for LightGBM's command: where a file has one column too many, the first is the label.
  bool label_first = false;
};

/// Calls work(0) to work(count - 1), at once where it can. `work` does not throw.
struct Workers {
  int count = 1;
  std::function<void(int count, std::function<void(int)> const& work)> run = [](int jobs, auto const& work) {
    for (int job = 0; job < jobs; ++job) work(job);
  };
};

/// Where a piece of a file begins: at a line of text, or a row of arrays.
struct PieceStart {
  std::int64_t offset = 0;  // in bytes; 0 is the start of the file
  std::int64_t lines = 0, rows = 0;
};

struct TableRequest {
  ColumnChoices columns;
  TextOptions text;
  Labels labels = Labels::numbers;
  Schema const* known = nullptr;
  Communicator ranks;
  Workers workers;
  /// The rows must have queries.
  bool ranking = false;
  /// Every digit of the features counts, as for a smooth model.
  bool doubles = false;
  /// Unless it is 0, only a piece of about that many bytes is read. It cuts no query, and may have no rows.
  std::int64_t piece_bytes = 0;
  PieceStart start = {};
  /// There are other pieces, so features are float32 only if that is exact.
  bool is_one_of_many = false;
  /// Leaves the labels as they were read, with their texts as the schema's classes.
  bool keeps_labels = false;
};

/// This rank's share of a file. Blocks that the file lacks are empty.
struct DataTable {
  /// Float32 where that changes no model and no prediction, otherwise doubles. For sparse rows, one value an entry.
  Block x;
  Block x_offsets, x_indices;  // for sparse rows
  Block y, weights, base_margins, groups, row_ids;
  /// The features are those of all ranks, of which this one holds `own_features`.
  Schema schema;
  Span own_features;
  std::int64_t rows = 0;
  std::int64_t first_row = 0;
  std::int64_t all_rows = 0;
  int class_count = 0;  // 0 unless the distinct labels were taken as the classes
  std::vector<std::string> warnings;
  std::optional<PieceStart> next;     // unless the file has ended
  bool has_numbered_queries = false;  // from 0, as no column names them
};

/// "FILE:/group" as its two parts, unless a file has that very name.
std::pair<std::string, std::string> file_and_group(std::string const& path);

/// Reads "FILE" or "FILE:/group", told apart by content. It is collective, and its Error names the file.
DataTable read_table(std::string const& path, TableRequest const& request);

}  // namespace kermes::detail
