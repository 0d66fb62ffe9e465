#pragma once

#include <map>
#include <set>

#include "table/table.hpp"

namespace kermes::detail {

/// Finds, from pieces that were read with their labels kept, what one table of all would have fixed about its columns.
class Survey {
 public:
  /// `first` is what the others are compared with.
  Survey(std::string path, DataTable const& first, TableRequest request);

  /// Throws, naming the file, if its fields differ.
  void add(std::string const& path, DataTable const& piece);

  /// A table without rows, with the schema and class count. It is collective.
  DataTable outline() const;

 private:
  std::vector<std::size_t> places_in_first(std::string const& path, DataTable const& piece) const;
  void add_categories(DataTable const& piece, std::size_t column, std::set<std::string>& names) const;
  void add_labels(DataTable const& piece);
  void settle_classes(DataTable& outline) const;

  std::string first_path_;
  TableRequest request_;
  Schema schema_;
  bool is_sparse_;
  std::vector<std::int64_t> role_columns_;
  std::size_t features_;
  std::map<std::size_t, std::set<std::string>> categories_;
  std::map<std::size_t, std::string> files_with_numbers_;  // one for each feature that has numbers somewhere
  std::set<std::string> labels_;
  bool has_text_labels_ = false;
};

}  // namespace kermes::detail
