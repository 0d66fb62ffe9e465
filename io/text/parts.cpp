#include "text/parts.hpp"

#include <algorithm>
#include <atomic>

#include "table/agreement.hpp"

namespace kermes::detail {
namespace {

class Divider {
 public:
  Divider(TextFile const& file, Body body, LineRules const& rules, TableRequest const& request)
      : file_(file),
        body_(request.start.offset > 0 ? Body{request.start.offset, request.start.lines} : body),
        whole_{std::min(body_.offset, file.size()), file.size()},
        rules_(rules),
        request_(request),
        row_ranks_(request.ranks.over_rows()) {}

  std::vector<Part> divide(QueryFile const& queries, std::optional<PieceStart>& next) && {
    // Any line's start will do for a border, until a count meets a cell with a line break.
    share_among_ranks();
    if (count_rows()) {
      joined_by_ = rules_.delimiter;
      share_among_ranks();
      count_rows();
    }
    if (queries && !rules_.query && row_ranks_.size() > 1) {
      std::int64_t const first = sum_of_lower(row_ranks_, parts_.back().rows.end);
      std::int64_t const end = first + parts_.back().rows.end;
      request_.ranks.together([&] {
        own_ = {after_rows(own_.begin, queries.border(first) - first), after_rows(own_.end, queries.border(end) - end)};
      });
      count_rows();
    }
    request_.ranks.together([&] { checked_columns(parts_.back().rows.end, 0); });
    if (whole_.end < file_.size()) next = {whole_.end, body_.lines_before + sum_of_all(row_ranks_, lines_), 0};
    return std::move(parts_);
  }

 private:
  /// The first start of a record at or after `offset`. One starts at the beginning of `bytes`.
  std::int64_t record_border(Span bytes, std::int64_t offset) const {
    if (offset <= bytes.begin) return bytes.begin;
    if (offset == bytes.end) return offset;
    TextRecords records(file_, {joined_by_ ? bytes.begin : offset - 1, bytes.end}, joined_by_);
    for (std::string_view record; records.offset() < offset;) records.next(record);
    return records.offset();
  }

  /// A border between ranks moves on to the end of the query that it meets. Both neighbours find the same.
  std::int64_t query_border(std::int64_t border) const {
    if (!rules_.query || border == whole_.begin) return border;
    TextRecords records(file_, {border, whole_.end}, joined_by_);
    std::optional<std::string> met;
    for (std::string_view record; records.next(record); border = records.offset()) {
      if (!rules_.is_row(record)) continue;
      std::string query = rules_.query(record);
      if (met && query != *met) break;
      met = std::move(query);
    }
    return border;
  }

  std::int64_t after_rows(std::int64_t offset, std::int64_t rows) const {
    TextRecords records(file_, {offset, whole_.end}, joined_by_);
    for (std::string_view record; rows > 0 && records.next(record);) rows -= rules_.is_row(record) ? 1 : 0;
    return records.offset();
  }

  void share_among_ranks() {
    request_.ranks.together([&] {
      whole_.end = file_.size();
      if (request_.piece_bytes > 0 && request_.piece_bytes < whole_.size())
        whole_.end = query_border(record_border(whole_, whole_.begin + request_.piece_bytes));
      Span const bytes = own_share(row_ranks_, whole_);
      std::int64_t const begin = record_border(whole_, bytes.begin);
      own_ = {query_border(begin), query_border(record_border({begin, whole_.end}, bytes.end))};
      own_.end = std::max(own_.begin, own_.end);
    });
  }

  /// Makes the parts. True if any rank met a line that leaves a quote open.
  bool count_rows() {
    parts_.assign(request_.workers.count, {});
    request_.ranks.together([&] {
      for (int p = 0; p < request_.workers.count; ++p) {
        std::int64_t const begin = p == 0 ? own_.begin : parts_[p - 1].bytes.end;
        parts_[p].bytes = {begin, record_border({begin, own_.end}, own_.share(p, request_.workers.count).end)};
        parts_[p].joined_by = joined_by_;
      }
    });
    std::vector<std::int64_t> line_counts(parts_.size());
    std::atomic<bool> open_quote = false;
    for_each_part(parts_, request_, [&](std::size_t p) {
      Part part = parts_[p];
      TextRecords records(file_, part.bytes, joined_by_);
      Body start{records.offset(), 0};
      for (std::string_view record; records.next(record); start = {records.offset(), records.count()}) {
        if (rules_.delimiter && opens_quote(record, *rules_.delimiter)) open_quote = true;
        if (!rules_.is_row(record)) continue;
        ++part.rows.end;
        part.last_row = start;
        if (rules_.delimiter && record.find_first_not_of(*rules_.delimiter) == std::string_view::npos)
          ++part.empty_rows;
      }
      parts_[p] = part;
      line_counts[p] = records.count();
    });

    std::int64_t rows = 0;
    std::int64_t lines = 0;
    for (std::size_t p = 0; p < parts_.size(); ++p) {
      parts_[p].rows = {rows, rows + parts_[p].rows.size()};
      parts_[p].lines_before = lines;
      rows = parts_[p].rows.end;
      lines += line_counts[p];
    }
    lines_ = lines;
    std::int64_t const lines_before = body_.lines_before + sum_of_lower(row_ranks_, lines);
    for (Part& part : parts_) part.lines_before += lines_before;
    return on_any(request_.ranks, open_quote);
  }

  TextFile const& file_;
  Body body_;
  Span whole_;
  LineRules const& rules_;
  TableRequest const& request_;
  Communicator row_ranks_;
  std::optional<char> joined_by_;
  Span own_;
  std::int64_t lines_ = 0;
  std::vector<Part> parts_;
};

}  // namespace

std::vector<Part> divide(TextFile const& file, Body body, LineRules const& rules, QueryFile const& queries,
                         TableRequest const& request, std::optional<PieceStart>& next) {
  return Divider(file, body, rules, request).divide(queries, next);
}

void for_each_part(std::vector<Part> const& parts, TableRequest const& request,
                   std::function<void(std::size_t)> const& work) {
  std::vector<std::exception_ptr> failures(parts.size());
  request.workers.run(int(parts.size()), [&](int p) {
    try {
      work(p);
    } catch (...) {
      failures[p] = std::current_exception();
    }
  });
  request.ranks.together([&] {
    for (std::exception_ptr const& failure : failures)
      if (failure) std::rethrow_exception(failure);
  });
}

}  // namespace kermes::detail
