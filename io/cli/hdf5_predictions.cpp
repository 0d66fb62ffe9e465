#include "cli/hdf5_predictions.hpp"

#include <fstream>

#include "cli/output.hpp"
#include "formats/model_path.hpp"
#include "hdf5/columns.hpp"
#include "hdf5/model_group.hpp"
#include "hdf5/open_file.hpp"

namespace kermes::cli {
namespace {

using detail::fail;
using detail::ModelPath;
namespace fs = std::filesystem;
namespace h5 = detail::h5;

constexpr std::size_t bytes_in_memory = 16 << 20;
constexpr char const* usual_name = "predictions";
constexpr char const* kind_attribute = "kermes_prediction";

bool has_content(std::string const& file) {
  std::error_code absent;
  return fs::is_regular_file(file, absent) && fs::file_size(file) > 0;
}

bool is_prediction(h5::ColumnReader const& object) {
  return !object.is_group() && object.has_attribute(kind_attribute);
}

bool holds_only_predictions(hid_t file) {
  h5::ColumnReader const root(file, "/");
  return root.attributes().empty() && !h5::has_user_block(file) &&
         (root.members().empty() ||
          (root.members() == std::vector<std::string>{usual_name} && is_prediction(root.member(usual_name))));
}

/// Whether earlier predictions have that name. Throws if anything else is in the way.
bool holds_predictions_at(hid_t file, std::string const& name) {
  h5::ColumnReader object(file, "/");
  for (auto const& part : fs::path(name).relative_path()) {
    if (!object.is_group()) fail(name, " would lie inside a dataset; choose another name");
    if (object.has_attribute(detail::version_attribute)) fail(name, " would lie inside a model; choose another place");
    if (!object.has(part)) return false;
    object = object.member(part);
  }
  if (!is_prediction(object)) fail(name, " exists and holds no predictions of Kermes; choose another name");
  return true;
}

void check(ModelPath const& place) {
  std::error_code absent;
  if (fs::is_block_file(place.file, absent)) fail("it is a disk, not a file");
  if (!has_content(place.file)) return detail::require_writable(place.file);
  if (!h5::has_signature(place.file)) fail("the file exists and is not HDF5; choose another name, or remove it");
  if (!place.group.empty()) {
    h5::require_updatable(place.file);
    holds_predictions_at(h5::open_file(place.file), place.group);
    return;
  }
  if (!holds_only_predictions(h5::open_file(place.file)))
    fail("it holds more than predictions, so it is not replaced; add them to it as ", place.file,
         ":/name, or choose another file");
  detail::require_writable(place.file);
}

/// The dataset gets its name only once it is whole, and in the file.
void write_dataset(Predictions const& predictions, hid_t file, std::string const& name) {
  std::string const action = "write " + name;
  bool const replaces = holds_predictions_at(file, name), is_float = predictions.type == detail::Number::float32;
  auto const columns = hsize_t(predictions.columns);
  hsize_t const row_bytes = (is_float ? 4 : 8) * std::max<hsize_t>(columns, 1);
  hsize_t const shape[] = {(predictions.earlier_bytes + predictions.bytes.size()) / row_bytes, columns};
  hid_t const type = is_float ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  hid_t const stored = predictions.kind == "leaf" ? H5T_STD_I32LE : is_float ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
  h5::Handle const space(H5Screate_simple(columns == 1 ? 1 : 2, shape, nullptr), action);
  h5::Handle const dataset(H5Dcreate_anon(file, stored, space, h5::timeless(H5P_DATASET_CREATE), H5P_DEFAULT), action);
  hsize_t start[] = {0, 0};
  auto const write_rows = [&](std::string const& bytes) {
    hsize_t const count[] = {bytes.size() / row_bytes, columns};
    h5::check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start, nullptr, count, nullptr), action);
    h5::Handle const given(H5Screate_simple(columns == 1 ? 1 : 2, count, nullptr), action);
    h5::check(H5Dwrite(dataset, type, given, space, H5P_DEFAULT, bytes.data()), action);
    start[0] += count[0];
  };
  std::ifstream earlier(predictions.earlier ? predictions.earlier->temporary() : "", std::ios::binary);
  for (std::string bytes; start[0] * row_bytes < predictions.earlier_bytes; write_rows(bytes)) {
    bytes.resize(
        std::min((bytes_in_memory / row_bytes + 1) * row_bytes, predictions.earlier_bytes - start[0] * row_bytes));
    if (!earlier.read(bytes.data(), std::streamsize(bytes.size()))) fail("its temporary file cannot be read");
  }
  if (!predictions.bytes.empty()) write_rows(predictions.bytes);

  h5::ColumnWriter const attributes(dataset);
  attributes.attribute(kind_attribute, predictions.kind);
  if (!predictions.unit.empty()) attributes.attribute("units", predictions.unit);
  for (std::size_t k = 0; k < predictions.classes.size(); ++k)
    attributes.attribute(detail::text("class_", k), predictions.classes[k]);
  h5::check(H5Fflush(file, H5F_SCOPE_LOCAL), action);

  h5::Handle const linking(H5Pcreate(H5P_LINK_CREATE), action);
  h5::check(H5Pset_create_intermediate_group(linking, 1), action);
  if (replaces) h5::check(H5Ldelete(file, name.c_str(), H5P_DEFAULT), action);
  h5::check(H5Olink(dataset, file, name.c_str(), linking, H5P_DEFAULT), action);
  h5::check(H5Fflush(file, H5F_SCOPE_LOCAL), action);
}

template <class Work>
void naming_errors(std::string const& path, Work const& work) try {
  h5::Session const session;
  work(ModelPath(path));
} catch (detail::WriteError const&) {
  throw;
} catch (Error const& error) {
  fail("cannot write ", path, ": ", error.what());
}

}  // namespace

void require_hdf5_destination(std::string const& path) { naming_errors(path, check); }

void append(Predictions& predictions, std::string const& bytes, std::string const& path) {
  predictions.bytes += bytes;
  std::error_code absent;
  std::string const file = ModelPath(path).file;
  if (predictions.bytes.size() < bytes_in_memory || fs::is_other(file, absent)) return;
  if (!predictions.earlier) predictions.earlier.emplace(file);
  predictions.earlier->write(predictions.bytes);
  predictions.earlier_bytes += std::exchange(predictions.bytes, {}).size();
}

void write_hdf5(Predictions const& predictions, std::string const& path) {
  naming_errors(path, [&](ModelPath const& place) {
    check(place);
    std::string const name = place.group.empty() ? usual_name : place.group;
    auto const write = [&](hid_t file) { write_dataset(predictions, file, name); };
    auto const add_to = [&](std::string const& file, auto const& open) {
      // HDF5 cannot undo a write that fails half way.
      std::size_t const max_metadata = (1 << 17) + 512 * predictions.classes.size();
      detail::require_room_to_grow(file, predictions.earlier_bytes + predictions.bytes.size() + max_metadata);
      write(open(file));
    };
    if (!place.group.empty() && has_content(place.file)) return add_to(place.file, h5::open_for_update);
    if (!predictions.earlier) return detail::write_file(place.file, h5::file_image(write));
    detail::AtomicFile file(place.file);
    file.write(h5::file_image([](hid_t) {}));
    add_to(file.temporary(), h5::open_own_for_update);
    file.commit();
  });
}

}  // namespace kermes::cli
