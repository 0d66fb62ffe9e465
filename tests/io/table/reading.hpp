#pragma once

#include "support/errors.hpp"
#include "table/table.hpp"

namespace kermes::testing_tables {

using detail::Labels;
using detail::Schema;
using detail::TableRequest;

/// All ranks' shares of a table, put together again.
struct Seen {
  /// Such as "1 2 _ | 0; 3 4 5 | 1": features, then labels and whichever other blocks there are. _ is missing.
  std::string rows;
  Schema schema;
  std::vector<std::string> warnings;
  bool doubles = false;

  std::vector<std::string> feature_names() const;
};

/// A file that is removed with this object.
class DataFile {
 public:
  explicit DataFile(std::string const& bytes);
  DataFile(DataFile const&) = delete;
  DataFile& operator=(DataFile const&) = delete;
  ~DataFile();
  std::string const& path() const { return path_; }

 private:
  std::string path_;
};

/// Reads alone, with several threads, and with rows and columns split over ranks. It expects one result of all, or
/// one Error, which it throws.
Seen read_path(std::string const& path, TableRequest const& request);
Seen read(std::string const& bytes, TableRequest const& request);

/// On one rank and one thread.
Seen read_alone(std::string const& path, TableRequest const& request);

/// Each rank's share, with threads for ranks.
std::vector<detail::DataTable> read_on_ranks(std::string const& path, TableRequest const& request, int ranks,
                                             Split split);

TableRequest training(std::string const& label = "", Labels labels = Labels::numbers);
TableRequest prediction(Schema const& known);

}  // namespace kermes::testing_tables
