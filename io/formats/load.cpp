#include <kermes/io.hpp>

#include "collectives/transport.hpp"
#include "files/files.hpp"
#include "formats/model_path.hpp"
#include "formats/recognize.hpp"
#include "hdf5/model_file.hpp"
#include "lightgbm/lightgbm.hpp"
#include "xgboost/xgboost.hpp"

namespace kermes {
namespace {

using namespace detail;

Model read_model(ModelPath const& path) {
  if (!path.group.empty()) return read_hdf5(path.file, path.group);
  // A pipe can be read only once; a file is first sampled, as it may be a large one given by mistake.
  bool const is_file = std::filesystem::is_regular_file(path.file);
  std::string bytes = read_file(path.file, is_file ? recognized_bytes : std::string::npos);
  ModelFormat const format = recognize(bytes);
  if (format == ModelFormat::hdf5) return read_hdf5(path.file, "/");
  if (is_file) bytes = read_file(path.file);
  return format == ModelFormat::xgboost ? from_xgboost(content_of(bytes)) : from_lightgbm(content_of(bytes));
}

Model load_here(std::string const& path) try { return read_model(ModelPath(path)); } catch (std::bad_alloc const&) {
  fail("cannot load ", path, ": there is not enough memory for it");
} catch (std::exception const& error) {
  fail("cannot load ", path, ": ", error.what());
}

}  // namespace

Model load(std::string const& path, Communicator const& ranks) {
  if (ranks.size() == 1) return load_here(path);
  std::string bytes;
  ranks.together([&] {
    if (ranks.rank() == 0) bytes = to_bytes(load_here(path));
  });
  Access::transport(ranks)->broadcast(bytes, 0);
  return from_bytes(bytes);
}

}  // namespace kermes
