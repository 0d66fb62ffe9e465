#include "cli/destinations.hpp"

#include <algorithm>
#include <set>

#include "cli/output.hpp"
#include "formats/model_path.hpp"
#include "parameters/number_text.hpp"
#include "table/patterns.hpp"
#include "table/table.hpp"

namespace kermes::cli {
namespace {

using detail::fail;
using detail::ModelPath;
namespace fs = std::filesystem;

constexpr std::size_t bytes_looked_at = 1 << 16;

/// Neither need exist yet.
bool is_same_file(std::string const& a, std::string const& b) {
  std::error_code unused;
  auto const resolved = [&](std::string const& name) { return fs::weakly_canonical(fs::absolute(name), unused); };
  return fs::equivalent(a, b, unused) || (!resolved(a).empty() && resolved(a) == resolved(b));
}

/// Data may also be named as "FILE:group", without the slash.
ModelPath place_of_input(std::string const& input) {
  auto const [file, group] = detail::file_and_group(input);
  return ModelPath(group.empty() ? file : file + ":/" + group);
}

/// Reading reports a pattern that matches nothing, and an output's name is none.
bool has_matches(std::string const& input) try { return !detail::files_of(input).empty(); } catch (Error const&) {
  return false;
}

bool is_binary_ending(std::string const& ending) {
  static std::set<std::string> const endings = {
      ".nc",     ".nc4",    ".cdf", ".npy", ".npz",  ".parquet", ".pq",  ".feather", ".arrow", ".orc",  ".mat",
      ".pkl",    ".pickle", ".rds", ".xls", ".xlsx", ".ods",     ".ubj", ".bin",     ".fits",  ".root", ".zarr",
      ".sqlite", ".gz",     ".bz2", ".xz",  ".zst",  ".zip",     ".png", ".jpg",     ".pdf",   ".svg"};
  return endings.count(ending) > 0;
}

/// Other programs pad their numbers, or round them to one length.
bool is_spelt_as_predicted(std::string const& cell) {
  auto const as = [&](auto number) { return number && detail::shortest_text(*number) == cell; };
  return as(detail::number_from<double>(cell)) || as(detail::number_from<float>(cell)) ||
         as(detail::number_from<std::int64_t>(cell));
}

bool are_predictions(std::string_view head, bool is_whole, std::vector<std::string> const& classes) {
  std::set<std::string> labels;
  for (std::string const& name : classes) labels.insert(csv_cell(name));
  if (!is_whole) head = head.substr(0, head.find_last_of(head.find('\n') == head.npos ? ',' : '\n'));
  std::vector<std::string> const lines = detail::split_list(detail::trimmed(head, "\n"), '\n');
  auto const is_numbers = [](std::string const& line) {
    std::vector<std::string> const cells = detail::split_list(line);
    return std::all_of(cells.begin(), cells.end(), is_spelt_as_predicted);
  };
  // A bare word may be a class of the model that came before this one.
  auto const is_label = [&](std::string const& line) {
    return labels.count(line) > 0 || (line.size() <= 64 && line.find_first_of(" \t,;{\"") == line.npos &&
                                      printable(line) == line && !detail::number_from<double>(line));
  };
  return std::all_of(lines.begin(), lines.end(), is_numbers) || std::all_of(lines.begin(), lines.end(), is_label);
}

/// The openings of a report, and of what `inspect` writes.
bool is_description(std::string const& head) {
  for (char const* opening : {"{\n  \"backend\": ", "objective   ", "rounds      ", "digraph tree {\n  0 [",
                              "feature,weight\n", "feature,gain\n", "feature,cover\n", "feature,total_"})
    if (head.rfind(opening, 0) == 0) return true;
  return false;
}

}  // namespace

std::string ending_of(std::string const& file) {
  std::string ending = fs::path(file).extension();
  for (char& letter : ending) letter = char(std::tolower(static_cast<unsigned char>(letter)));
  return ending;
}

bool names_hdf5(std::string const& path) {
  ModelPath const place(path);
  std::string const ending = ending_of(place.file);
  if (is_binary_ending(ending)) return false;
  return !place.group.empty() || ending == ".h5" || ending == ".hdf5" || ending == ".hdf" || ending == ".he5";
}

void require_apart(std::string const& path, std::vector<std::string> const& inputs, Communicator const& ranks) {
  ranks.together([&] {
    std::error_code unused;
    if (path.empty() || ranks.rank() != 0 || fs::is_other(path, unused)) return;
    ModelPath const output(path);
    std::vector<std::string> files;
    for (std::string const& input : inputs)
      for (std::string const& file : has_matches(input) ? detail::files_of(input) : std::vector{input})
        files.push_back(file);
    for (std::string const& input : files) {
      if (input.empty()) continue;
      for (char const* const beside : {".query", ".group"})
        if (is_same_file(input + beside, path))
          fail("writing ", path, " would replace the queries of ", input, "; choose another name");
      ModelPath const used = place_of_input(input);
      if (!is_same_file(used.file, output.file) || (used.group + '/').rfind(output.group + '/', 0) != 0) continue;
      fail("writing ", path, " would replace ", input, "; choose another name",
           output.group.empty() && !used.group.empty() ? ", or a group as in " + output.file + ":/group" : "");
    }
  });
}

void require_text_destination(std::string const& path, Communicator const& ranks,
                              std::vector<std::string> const& classes) {
  ranks.together([&] {
    std::error_code unused;
    if (path.empty() || ranks.rank() != 0) return;
    if (names_hdf5(path)) fail("cannot write ", path, ": this output is text, not HDF5; choose another name");
    if (std::string const ending = ending_of(ModelPath(path).file); is_binary_ending(ending))
      fail("cannot write ", path, ": Kermes does not write ", ending, "; it writes text, and predictions also as .h5");
    if (fs::is_block_file(path, unused)) fail("cannot write ", path, ": it is a disk, not a file");
    detail::require_writable(path);
    if (!fs::is_regular_file(path, unused)) return;
    std::string const head = detail::read_file(path, bytes_looked_at);
    if (!is_description(head) && !are_predictions(head, head.size() < bytes_looked_at, classes))
      fail(path,
           " holds more than an earlier output of kermes, so it is not replaced; choose another name, or remove it");
  });
}

}  // namespace kermes::cli
