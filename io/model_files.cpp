#include <filesystem>
#include <kermes/io.hpp>

#include "files/files.hpp"
#include "hdf5/model_file.hpp"
#include "lightgbm/lightgbm.hpp"
#include "xgboost/xgboost.hpp"

namespace kermes {
namespace {

using detail::fail;

bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

/// Skips what an editor may put first: a byte-order mark and blank space.
std::string_view content_of(std::string_view bytes) {
  if (starts_with(bytes, "\xef\xbb\xbf")) bytes.remove_prefix(3);
  return bytes.substr(std::min(bytes.find_first_not_of(" \t\r\n"), bytes.size()));
}

bool is_old_xgboost_binary(std::string_view head) {
  return starts_with(head, "binf") ||
         (head.find('\0') != head.npos && (head.find("gbtree") != head.npos || head.find("dart") != head.npos));
}

Model read_model(std::string const& path) {
  std::size_t const colon = path.rfind(":/");
  if (colon != path.npos && !std::filesystem::exists(path))
    return detail::read_hdf5(path.substr(0, colon), path.substr(colon + 1));

  // A pipe can be read only once; a file is first sampled, as it may be a large one given by mistake.
  bool const is_file = std::filesystem::is_regular_file(path);
  std::string bytes = detail::read_file(path, is_file ? 512 : path.npos);
  std::string const head(content_of(bytes).substr(0, 512));
  if (starts_with(head, "\x89HDF")) return detail::read_hdf5(path, "/");
  bool const is_xgboost = starts_with(head, "{");
  if (is_xgboost || starts_with(head, "tree\n") || starts_with(head, "tree\r")) {
    if (is_file) bytes = detail::read_file(path);
    return is_xgboost ? detail::from_xgboost(content_of(bytes)) : detail::from_lightgbm(content_of(bytes));
  }

  if (head.empty()) fail("the file is empty");
  if (is_old_xgboost_binary(head))
    fail("it is in XGBoost's old binary format; convert it with XGBoost 3.0 or earlier: ",
         "xgboost.Booster(model_file=OLD).save_model('model.json')");
  if (head[0] == '\x80') fail("it is a Python pickle; unpickle it in Python and call its save_model");
  fail("it is not a Kermes HDF5, XGBoost JSON or UBJSON, or LightGBM text model; those libraries write theirs with ",
       "save_model");
}

Model load_here(std::string const& path) try { return read_model(path); } catch (std::bad_alloc const&) {
  fail("cannot load ", path, ": there is not enough memory for it");
} catch (std::exception const& error) {
  fail("cannot load ", path, ": ", error.what());
}

std::string file_content(Model const& model, std::string const& path) try {
  validate(model);
  auto const extension = std::filesystem::path(path).extension();
  if (extension == ".ubj" || extension == ".txt")
    fail("Kermes reads that format but does not write it; use .h5, or .json for XGBoost");
  return extension == ".json" ? detail::to_xgboost(model) : detail::hdf5_image(model);
} catch (std::exception const& error) {
  fail("cannot save ", path, ": ", error.what());
}

}  // namespace

void save(Model const& model, std::string const& path, Communicator const& ranks) {
  ranks.together([&] {
    if (ranks.rank() == 0) detail::write_file(path, file_content(model, path));
  });
}

Model load(std::string const& path, Communicator const& ranks) {
  if (ranks.size() == 1) return load_here(path);
  std::string bytes;
  ranks.together([&] {
    if (ranks.rank() == 0) bytes = to_bytes(load_here(path));
  });
  ranks.transport()->broadcast(bytes, 0);
  return from_bytes(bytes);
}

}  // namespace kermes
