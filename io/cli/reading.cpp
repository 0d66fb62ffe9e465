#include "cli/reading.hpp"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <set>

#include "cli/remembered.hpp"
#include "table/agreement.hpp"
#include "table/patterns.hpp"

namespace kermes::cli {
namespace {

using detail::DataTable;

/// A model that is smooth already asks for doubles by its features.
bool is_smooth(Options const& options) {
  return std::any_of(options.settings.begin(), options.settings.end(),
                     [](auto const& setting) { return setting.first == "booster" && setting.second == "smooth"; });
}

/// Warnings that differ only in their counts and examples begin alike.
std::string kind_of(std::string const& warning) {
  std::string kind = warning.substr(0, warning.find(" ("));
  kind.erase(std::remove_if(kind.begin(), kind.end(), [](char c) { return c >= '0' && c <= '9'; }), kind.end());
  return warning.substr(0, warning.find(": ") + 1) + kind;
}

}  // namespace

detail::Schema schema_of(Model const& model) {
  detail::Schema schema{model.features, model.outputs, model.classes};
  schema.label_first = model.lightgbm_inputs;
  return schema;
}

Reader::Reader(Options const& options, Engine const& engine, detail::Labels labels, bool ranking,
               detail::Schema const* known)
    : request_{options.columns, options.text,     labels,  known,
               engine.ranks(),  engine.workers(), ranking, is_smooth(options)} {
  read_ = [&options, told = std::make_shared<std::set<std::string>>()](std::string const& path,
                                                                       detail::TableRequest const& request) {
    DataTable table;
    try {
      table = detail::read_table(path, request);
    } catch (Error const& error) {
      detail::fail(error.what(), remembered_hint(options, error.what()));
    }
    bool const is_whole = !request.is_one_of_many && !table.next && request.start.rows == 0;
    for (std::string const& warning : table.warnings)
      if (!options.quiet && request.ranks.rank() == 0 && (is_whole || told->insert(kind_of(warning)).second))
        std::cerr << detail::text("kermes: warning: ", path, is_whole ? "" : ", and perhaps later pieces", ": ",
                                  warning, '\n');
    return table;
  };
}

std::vector<std::string> Reader::files_of(std::string const& path) const {
  std::vector<std::string> files;
  request_.ranks.together([&] { files = detail::files_of(path); });
  auto const count = std::int64_t(files.size());
  if (detail::largest_of_all(request_.ranks, count) != -detail::largest_of_all(request_.ranks, -count))
    detail::fail(path, ": the ranks see different numbers of files; give files that all can read");
  return files;
}

Data Reader::read(std::string const& path, std::int64_t budget_mib) const {
  std::vector<std::string> const files = files_of(path);
  std::error_code unused;
  std::int64_t bytes = 0;
  bool are_regular = true;
  for (std::string const& file : files) {
    are_regular &= std::filesystem::is_regular_file(detail::file_and_group(file).first, unused);
    if (are_regular) bytes += std::int64_t(std::filesystem::file_size(detail::file_and_group(file).first, unused));
  }
  if (files.size() == 1 && (budget_mib == 0 || detail::on_any(request_.ranks, !are_regular)))
    return {read_(files[0], request_), nullptr};
  // Small enough for the budget, and for each rank to get a few.
  detail::TableRequest request = request_;
  request.piece_bytes = std::min(budget_mib > 0 ? (budget_mib << 20) / 8 : piece_bytes, +piece_bytes);
  if (int const ranks = request.ranks.size(); ranks > 1)
    request.piece_bytes = std::clamp<std::int64_t>(detail::largest_of_all(request.ranks, bytes) / (8 * ranks), 1 << 16,
                                                   request.piece_bytes);
  auto const pieces = std::make_shared<detail::Pieces const>(files, request, read_);
  Data data{{}, pieces};
  data.table.schema = pieces->outline().schema;
  data.table.own_features = pieces->outline().own_features;
  data.table.class_count = pieces->outline().class_count;
  data.table.all_rows = pieces->outline().all_rows;
  return data;
}

void Reader::stream(std::string const& path, std::int64_t bytes, std::function<void(DataTable)> const& visit) const {
  detail::TableRequest request = request_;
  request.piece_bytes = bytes * request.ranks.over_rows().size();
  detail::for_each_piece(files_of(path), request, read_,
                         [&](std::size_t, detail::PieceStart, DataTable table) { visit(std::move(table)); });
}

}  // namespace kermes::cli
