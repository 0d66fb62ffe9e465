#include <algorithm>
#include <kermes/io.hpp>

#include "files/files.hpp"
#include "formats/model_path.hpp"
#include "formats/recognize.hpp"
#include "hdf5/model_file.hpp"
#include "lightgbm/lightgbm.hpp"
#include "xgboost/xgboost.hpp"

namespace kermes {
namespace {

using namespace detail;
namespace fs = std::filesystem;

std::string ending_of(std::string const& file) {
  std::string ending = fs::path(file).extension();
  for (char& letter : ending)
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  return ending;
}

std::string file_content(Model const& model, ModelPath const& path) {
  std::string const ending = ending_of(path.file);
  for (char const* foreign : {".txt", ".onnx", ".cbm", ".pmml", ".pkl", ".pickle", ".joblib"})
    if (ending == foreign)
      fail(ending,
           " names another library's format, and Kermes does not write it; use .h5, or .json or .ubj for XGBoost");
  if (ending != ".json" && ending != ".ubj") return hdf5_image(model, path.group);
  if (!path.group.empty()) fail("only an HDF5 file has groups; leave out :", path.group, ", or use .h5");
  return to_xgboost(model, ending == ".json" ? XgboostEncoding::json : XgboostEncoding::ubjson);
}

/// An empty file, a pipe and a terminal have nothing to lose.
bool has_content(std::string const& file) {
  std::error_code absent;
  if (fs::is_block_file(file, absent)) fail("it is a disk, not a file");
  return fs::is_regular_file(file, absent) && fs::file_size(file) > 0;
}

bool is_foreign_model(std::string const& file, std::string_view head) try {
  ModelFormat const format = recognize(head);
  if (format == ModelFormat::xgboost) return is_only_xgboost_model(content_of(read_file(file)));
  return format == ModelFormat::lightgbm && from_lightgbm(content_of(read_file(file))).margins() > 0;
} catch (Error const&) {
  return false;
}

void require_only_a_model(std::string const& file) {
  std::string const head = read_file(file, recognized_bytes);
  if (has_hdf5_content(file)) return require_replaceable_hdf5(file);
  if (!is_foreign_model(file, head))
    fail("it exists and is not a model that Kermes can read, so it is not replaced; choose another name, or remove it");
}

void save_here(Model const& model, std::string const& name, Writes writes) try {
  validate(model);
  ModelPath const path(name);
  std::string const content = file_content(model, path);
  if (has_content(path.file)) {
    if (!path.group.empty()) return write_into_hdf5(model, path.file, path.group, content.size(), writes);
    require_only_a_model(path.file);
  }
  if (writes == Writes::yes) return write_file(path.file, content);
  require_writable(path.file);
} catch (WriteError const&) {
  throw;
} catch (std::exception const& error) {
  fail("cannot save ", name, ": ", error.what());
}

}  // namespace

void save(Model const& model, std::string const& path, Communicator const& ranks) {
  ranks.together([&] {
    if (ranks.rank() == 0) save_here(model, path, Writes::yes);
  });
}

void require_savable(Model const& model, std::string const& path, Communicator const& ranks) {
  ranks.together([&] {
    if (ranks.rank() == 0) save_here(model, path, Writes::no);
  });
}

}  // namespace kermes
