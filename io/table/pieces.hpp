#pragma once

#include "table/table.hpp"

namespace kermes::detail {

using ReadTable = std::function<DataTable(std::string const& path, TableRequest const& request)>;

/// Calls visit(file's number, where the piece begins, its table) for each piece of the files in turn.
void for_each_piece(std::vector<std::string> const& files, TableRequest request, ReadTable const& read,
                    std::function<void(std::size_t, PieceStart, DataTable)> const& visit);

/// Files that count as one table, of which this rank reads some adjacent pieces, each whenever it is asked for.
class Pieces {
 public:
  /// Reads all once, shared among the ranks, to settle the columns, categories and classes. It is collective.
  Pieces(std::vector<std::string> files, TableRequest const& request, ReadTable read);

  /// The schema, the class count and the number of all rows.
  DataTable const& outline() const { return outline_; }
  int count() const { return int(own_.size()); }
  DataTable read(int piece) const;

 private:
  struct Piece {
    std::int64_t file;
    PieceStart start;
    std::int64_t rows;
  };

  void deal(std::vector<Piece> const& found, Communicator const& ranks);

  std::vector<std::string> files_;
  TableRequest request_;
  ReadTable read_;
  DataTable outline_;
  std::vector<Piece> own_;
};

}  // namespace kermes::detail
