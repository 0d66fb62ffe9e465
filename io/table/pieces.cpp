#include "table/pieces.hpp"

#include <algorithm>
#include <cstring>

#include "collectives/transport.hpp"
#include "table/agreement.hpp"
#include "table/survey.hpp"

namespace kermes::detail {
namespace {

/// The queries of one file must differ from those of the others.
void keep_queries_apart(DataTable& table, std::int64_t file) {
  for (std::int64_t row = 0; table.has_numbered_queries && row < table.rows; ++row)
    table.groups.data<std::int64_t>()[row] += file << 32;
}

}  // namespace

void for_each_piece(std::vector<std::string> const& files, TableRequest request, ReadTable const& read,
                    std::function<void(std::size_t, PieceStart, DataTable)> const& visit) {
  request.is_one_of_many |= files.size() > 1;
  for (std::size_t file = 0; file < files.size(); ++file)
    for (std::optional<PieceStart> start = PieceStart(); start;) {
      request.start = *start;
      DataTable table = read(files[file], request);
      keep_queries_apart(table, std::int64_t(file));
      start = table.next;
      visit(file, request.start, std::move(table));
    }
}

Pieces::Pieces(std::vector<std::string> files, TableRequest const& request, ReadTable read)
    : files_(std::move(files)), request_(request), read_(std::move(read)) {
  Communicator const& ranks = request.ranks;
  if (ranks.over_columns().size() > 1) fail("--split columns takes one file, and no max_memory_mib");
  request_.ranks = {};
  request_.is_one_of_many = true;
  TableRequest looking = request_;
  looking.keeps_labels = true;

  std::optional<Survey> survey;
  std::vector<Piece> found;
  ranks.together([&] {
    // Every rank compares its files with the first rows.
    for (std::size_t file = 0; !survey && file < files_.size(); ++file)
      for (std::optional<PieceStart> start = PieceStart(); start && !survey;) {
        TableRequest first = looking;
        first.start = *start;
        DataTable const table = read_(files_[file], first);
        if (table.rows > 0) survey.emplace(files_[file], table, request);
        start = table.next;
      }
    if (!survey) fail(files_[0], files_.size() > 1 ? " and the other files have" : " has", " no rows of data");
    Span const own = own_share(ranks, {0, std::int64_t(files_.size())});
    for_each_piece({files_.begin() + own.begin, files_.begin() + own.end}, looking, read_,
                   [&](std::size_t number, PieceStart start, DataTable const& table) {
                     if (table.rows == 0) return;
                     found.push_back({own.begin + std::int64_t(number), start, table.rows});
                     survey->add(files_[found.back().file], table);
                   });
  });
  outline_ = survey->outline();
  deal(found, ranks);
}

/// A piece goes to the rank in whose share of the rows its middle lies.
void Pieces::deal(std::vector<Piece> const& found, Communicator const& ranks) {
  std::vector<Piece> all = found;
  if (auto* transport = Access::transport(ranks)) {
    std::string bytes;
    for (std::string const& part :
         transport->gather({reinterpret_cast<char const*>(found.data()), found.size() * sizeof(Piece)}))
      bytes += part;
    all.resize(bytes.size() / sizeof(Piece));
    bytes.copy(reinterpret_cast<char*>(all.data()), bytes.size());
  }
  for (Piece const& piece : all) outline_.all_rows += piece.rows;
  Span const share = own_share(ranks, {0, outline_.all_rows});
  std::int64_t before = 0;
  for (Piece const& piece : all) {
    if (share.holds(before + piece.rows / 2)) own_.push_back(piece);
    before += piece.rows;
  }
}

DataTable Pieces::read(int piece) const {
  TableRequest request = request_;
  request.known = &outline_.schema;
  request.start = own_[piece].start;
  std::string const& file = files_[own_[piece].file];
  DataTable table = read_(file, request);
  if (table.rows != own_[piece].rows) fail(file, ": it changed while it was being read");
  keep_queries_apart(table, own_[piece].file);
  return table;
}

}  // namespace kermes::detail
