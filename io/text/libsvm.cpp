#include "text/libsvm.hpp"

#include <algorithm>

#include "parameters/number_text.hpp"
#include "table/agreement.hpp"
#include "table/categories.hpp"
#include "table/description.hpp"
#include "table/markers.hpp"
#include "text/cells.hpp"
#include "text/column_reader.hpp"
#include "text/sample.hpp"

namespace kermes::detail {
namespace {

constexpr std::string_view query_prefix = "qid:";

/// A line, taken apart word by word.
class SparseLine {
 public:
  explicit SparseLine(std::string_view line) : rest_(line.substr(0, line.find('#'))) {
    advance();
    if (word_.find(':') == std::string_view::npos) label = take();
    if (word_.substr(0, query_prefix.size()) == query_prefix) query = take().substr(query_prefix.size());
  }

  /// Gives the next entry's index, and its value as text.
  bool next(std::int64_t& index, std::string_view& value) {
    if (word_.empty()) return false;
    std::string_view const entry = take();
    std::size_t const colon = entry.find(':');
    auto const number = number_from<std::int64_t>(entry.substr(0, colon));
    if (colon == std::string_view::npos || !number || *number < 0)
      fail(shown(entry), " is not of the form INDEX:VALUE, with a whole index from 0");
    if (*number >= limits::features) fail("index ", *number, " is past the limit of ", limits::features, " features");
    index = *number;
    value = entry.substr(colon + 1);
    return true;
  }

  std::string_view label;
  std::string_view query;

 private:
  static bool is_space(char c) { return c == ' ' || c == '\t'; }

  void advance() {
    std::size_t begin = 0;
    while (begin < rest_.size() && is_space(rest_[begin])) ++begin;
    std::size_t end = begin;
    while (end < rest_.size() && !is_space(rest_[end])) ++end;
    word_ = rest_.substr(begin, end - begin);
    rest_.remove_prefix(end);
  }

  std::string_view take() {
    std::string_view const word = word_;
    advance();
    return word;
  }

  std::string_view rest_;
  std::string_view word_;
};

bool is_entry(std::string_view word) {
  std::size_t const colon = word.find(':');
  return colon != std::string_view::npos && word.find_first_of(",;:", colon + 1) == std::string_view::npos &&
         (word.substr(0, colon + 1) == query_prefix || number_from<double>(word.substr(0, colon)));
}

/// The size of one part.
struct Survey {
  std::int64_t entries = 0;  // among the wanted features
  std::int64_t features = 0;
};

void require_plain_choices(ColumnChoices const& choices) {
  if (!choices.label.empty() && choices.label != "0") fail("LibSVM has its label first; leave out --label");
  if (!choices.group.empty() && choices.group != "qid") fail("LibSVM has its groups as qid:; leave out --group");
  if (!(choices.weight + choices.row_id + choices.base_margin + choices.features).empty())
    fail("LibSVM has no columns for --weight, --row-id, --base-margin or --features; use delimited text or HDF5");
}

class SparseReader {
 public:
  SparseReader(TextFile const& file, TableRequest const& request)
      : file_(file), request_(request), markers_(request.text), label_markers_(Markers::of_labels(request)) {}

  DataTable read(QueryFile const& queries) && {
    require_plain_choices(request_.columns);
    find_parts(queries);
    std::vector<Survey> sizes = survey({0, limits::features});
    std::int64_t in_file = 0;
    for (Survey const& size : sizes) in_file = std::max(in_file, size.features);
    in_file = largest_of_all(request_.ranks, in_file);
    std::int64_t const features = request_.known ? std::int64_t(request_.known->features.size()) : in_file;
    if (features < in_file)
      table_.warnings.push_back(text("indices from ", features, " on are not features of the model, and are left out"));
    table_.own_features = own_share(request_.ranks.over_columns(), {0, features});
    if (features < in_file || request_.ranks.over_columns().size() > 1) sizes = survey(table_.own_features);

    request_.ranks.together([&] { table_.schema = describe_matrix(features, has_labels() ? 1 : 0, request_); });
    if (!fill(sizes, first_feature_type(table_.schema, request_))) fill(sizes, Number::float64);
    encode_categories(table_, request_);
    return std::move(table_);
  }

 private:
  bool has_labels() const { return request_.labels != Labels::unused; }

  void find_parts(QueryFile const& queries) {
    Body body;
    request_.ranks.together([&] {
      SampleLine const first = sample_lines(file_, request_.text).at(0);
      body = first.start;
      has_queries_ = has_labels() && !SparseLine(first.text).query.empty();
    });
    rules_.is_row = [](std::string_view line) { return !is_blank(line) && !is_comment(line); };
    if (has_queries_)
      rules_.query = [](std::string_view line) { return std::to_string(query_number(SparseLine(line).query, '.')); };
    parts_ = divide(file_, body, rules_, queries, request_, table_.next);
    table_.rows = parts_.back().rows.end;
  }

  std::vector<Survey> survey(Span wanted) const {
    std::vector<Survey> sizes(parts_.size());
    for_each_part(parts_, request_, [&](std::size_t p) {
      Survey size;
      for_each_row(file_, parts_[p], rules_, [&](std::string_view text, std::int64_t /*row*/) {
        SparseLine line(text);
        std::string_view value;
        for (std::int64_t index = 0; line.next(index, value);) {
          size.entries += wanted.holds(index) ? 1 : 0;
          size.features = std::max(size.features, index + 1);
        }
      });
      sizes[p] = size;
    });
    return sizes;
  }

  /// False if the values need doubles.
  bool fill(std::vector<Survey> const& sizes, Number type) {
    std::vector<std::int64_t> starts = {0};
    for (Survey const& size : sizes) starts.push_back(starts.back() + size.entries);
    request_.ranks.together([&] {
      table_.x = {};
      table_.x = Block(type, starts.back());
      table_.x_indices = Block(Number::int32, starts.back());
      table_.x_offsets = Block(Number::int64, table_.rows + 1);
      table_.x_offsets.data<std::int64_t>()[0] = 0;
      if (has_labels()) table_.y = Block(Number::float64, table_.rows);
      if (has_queries_) table_.groups = Block(Number::int64, table_.rows);
    });
    std::vector<Rounding> rounding(parts_.size(), Rounding(table_.schema, request_, true));
    for_each_part(parts_, request_, [&](std::size_t p) {
      Span room{starts[p], starts[p + 1]};
      Rounding own = rounding[p];
      for_each_row(file_, parts_[p], rules_, [&](std::string_view text, std::int64_t row) {
        SparseLine line(text);
        if (has_labels()) read_label_and_query(line, row);
        read_entries(line, room, own);
        table_.x_offsets.data<std::int64_t>()[row + 1] = room.begin;
      });
      rounding[p] = std::move(own);
    });
    return !needs_doubles(table_, rounding, request_.ranks);
  }

  void read_label_and_query(SparseLine const& line, std::int64_t row) {
    auto const label = cell_number(line.label, '.');
    if (line.label.empty()) fail("the label is missing");
    bool const missing = label ? label_markers_.match(*label) : is_missing(line.label, request_.text.missing_words);
    if (!label && !missing) fail("the label ", shown(line.label), " is not a number");
    if (!missing && std::isnan(*label)) fail_for_nan("the label");
    table_.y.set(row, missing ? std::nan("") : *label);
    if (line.query.empty() == has_queries_) fail("some lines have a qid: and some have none; give all or none one");
    if (has_queries_) table_.groups.data<std::int64_t>()[row] = query_number(line.query, '.');
  }

  void read_entries(SparseLine& line, Span& room, Rounding& rounding) {
    auto* const indices = table_.x_indices.data<std::int32_t>();
    std::int64_t const first = room.begin;
    std::string_view cell;
    for (std::int64_t index = 0; line.next(index, cell);) {
      if (!table_.own_features.holds(index)) continue;
      if (room.size() == 0) fail("the file changed while it was being read");
      auto value = cell_number(cell, '.');
      if (value ? markers_.match(*value) : !cell.empty() && is_missing(cell, request_.text.missing_words))
        value = std::nan("");
      if (!value) fail("index ", index, " holds ", shown(cell), ", which is not a number");
      table_.x.set(room.begin, *value);
      if (table_.x.type() == Number::float32) rounding.see(index - table_.own_features.begin, *value);
      indices[room.begin++] = std::int32_t(index - table_.own_features.begin);
    }
    require_distinct(indices + first, indices + room.begin);
  }

  void require_distinct(std::int32_t const* begin, std::int32_t const* end) const {
    if (std::adjacent_find(begin, end, std::greater_equal<>()) == end) return;
    std::vector<std::int32_t> sorted(begin, end);
    std::sort(sorted.begin(), sorted.end());
    auto const repeated = std::adjacent_find(sorted.begin(), sorted.end());
    if (repeated != sorted.end()) fail("index ", *repeated + table_.own_features.begin, " occurs twice");
  }

  TextFile const& file_;
  TableRequest const& request_;
  Markers markers_, label_markers_;
  LineRules rules_;
  std::vector<Part> parts_;
  bool has_queries_ = false;
  DataTable table_;
};

}  // namespace

bool is_libsvm(TextFile const& file, TextOptions const& options) {
  if (options.delimiter) return false;
  CellSplitter splitter(' ');
  std::int64_t lead = 0;
  for (SampleLine const& line : sample_lines(file, options)) {
    Cells const& words = splitter.split(std::string_view(line.text).substr(0, line.text.find_first_of("#\"")));
    if (words.size() == 1 && cell_number(words[0], '.')) continue;  // a row with no entries
    std::size_t const entries = std::count_if(words.begin(), words.end(), is_entry);
    lead += entries > 0 && entries + 1 >= words.size() ? 1 : -1;
  }
  return lead > 0;
}

DataTable read_libsvm(TextFile const& file, QueryFile const& queries, TableRequest const& request) {
  return SparseReader(file, request).read(queries);
}

}  // namespace kermes::detail
