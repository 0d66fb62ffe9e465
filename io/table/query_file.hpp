#pragma once

#include "table/table.hpp"

namespace kermes::detail {

/// The queries of a data file that has none of its own: DATA.query or DATA.group gives the rows of each, a line each.
class QueryFile {
 public:
  QueryFile() = default;
  /// Stays empty if there is no such file, or the request needs none. It is collective.
  QueryFile(std::string const& data_path, TableRequest const& request);

  explicit operator bool() const { return !path_.empty(); }

  /// The first row at or after `row` that starts a query.
  std::int64_t border(std::int64_t row) const;
  /// Gives each row its query. It is collective.
  void assign(DataTable& table, TableRequest const& request) const;

 private:
  void read();

  std::string path_;
  std::vector<std::int64_t> starts_ = {0};  // and the end of the last
};

}  // namespace kermes::detail
