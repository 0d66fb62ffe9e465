#include "hdf5/model_file.hpp"

#include <filesystem>
#include <kermes/hdf5.hpp>

#include "files/files.hpp"
#include "hdf5/columns.hpp"
#include "hdf5/model_group.hpp"
#include "hdf5/open_file.hpp"

namespace kermes {
namespace detail {
namespace {

bool is_model(h5::ColumnReader const& object) { return object.is_group() && object.has_attribute(version_attribute); }

/// Names something at or below `path` that is no part of a model, or is empty.
std::string stranger_in(h5::ColumnReader const& object, bool in_model, std::string const& path = "") {
  for (std::string const& name : object.attributes())
    if (!in_model || !path.empty() || model_names().attributes.count(name) == 0)
      return text("the attribute ", name, path.empty() ? "" : " of ", path);
  for (std::string const& name : object.members()) {
    std::string member = path.empty() ? name : text(path, '/', name);
    if (!in_model || model_names().objects.count(member) == 0) return member;
    if (std::string found = stranger_in(object.member(name), true, member); !found.empty()) return found;
  }
  return "";
}

enum class Place { absent, empty, model };

/// What is at `name`. Throws if a model there would destroy anything but an earlier one.
Place free_place(hid_t location, std::string const& name) {
  std::filesystem::path const path(name);
  h5::ColumnReader group(location, path.is_absolute() ? "/" : ".");
  for (auto const& part : path.relative_path()) {
    if (part.empty() || part == ".") continue;
    if (is_model(group) && model_names().objects.count(part) > 0)
      fail(part.string(), " is a part of the model around it; choose another name");
    if (!group.has(part)) return Place::absent;
    group = group.member(part);
    if (!group.is_group()) fail(part.string(), " exists and is not a Kermes model or a group; choose another name");
  }
  bool const has_model = is_model(group);
  std::string const stranger = stranger_in(group, has_model);
  if (stranger.empty()) return has_model ? Place::model : Place::empty;
  if (!has_model) fail("it exists and is not a Kermes model; choose another name");
  fail("it holds ", stranger, " beside a model, and that would be lost; choose another name");
}

/// The group gets its name only once it is whole, and in the file.
void replace_model(Model const& model, hid_t location, std::string const& name) {
  std::string const action = "create it";
  auto const flush = [&] { h5::check(H5Fflush(location, H5F_SCOPE_LOCAL), "flush the file"); };
  Place const place = free_place(location, name);
  if (place == Place::empty) {
    write_model(model, h5::Handle(H5Gopen2(location, name.c_str(), H5P_DEFAULT), action));
    return flush();
  }
  h5::Handle const group(H5Gcreate_anon(location, h5::group_properties(location), H5P_DEFAULT), action);
  write_model(model, group);
  flush();
  h5::Handle const linking(H5Pcreate(H5P_LINK_CREATE), action);
  h5::check(H5Pset_create_intermediate_group(linking, 1), action);
  if (place == Place::model) h5::check(H5Ldelete(location, name.c_str(), H5P_DEFAULT), "remove the earlier model");
  h5::check(H5Olink(group, location, name.c_str(), linking, H5P_DEFAULT), action);
  flush();
}

/// Makes the groups on the way too, with no time stamps.
void write_below(Model const& model, hid_t location, std::string const& path) {
  if (path.empty()) return write_model(model, location);
  std::size_t const end = std::min(path.find('/', 1), path.size());
  std::string const name = path.substr(1, end - 1);
  h5::Handle const group(H5Gcreate2(location, name.c_str(), H5P_DEFAULT, h5::group_properties(location), H5P_DEFAULT),
                         "create " + name);
  write_below(model, group, path.substr(end));
}

}  // namespace

bool has_hdf5_content(std::string const& path) {
  h5::Session const session;
  return h5::host_is_writing(path) || h5::has_signature(path);
}

Model read_hdf5(std::string const& path, std::string const& group) {
  h5::Session const session;
  return read_model(h5::open_file(path), group);
}

std::string hdf5_image(Model const& model, std::string const& group) {
  return h5::file_image([&](hid_t file) { write_below(model, file, group); });
}

Model from_hdf5_image(std::string_view image) {
  h5::Session const session;
  return read_model(h5::open_image(image), "/");
}

void require_replaceable_hdf5(std::string const& path) {
  h5::Session const session;
  std::string const remedy = text("; save into a group, as in ", path, ":/group, or choose another name");
  if (h5::host_is_writing(path)) fail("this program has it open for writing, so it is not replaced", remedy);
  std::string stranger;
  try {
    h5::ColumnReader const root(h5::open_file(path), "/");
    stranger = stranger_in(root, is_model(root));
    if (stranger.empty() && h5::has_user_block(h5::open_file(path))) stranger = "a user block";
  } catch (Error const& error) {
    fail("it may hold more than a model, so it is not replaced; choose another name, or remove it (", error.what(),
         ")");
  }
  if (!stranger.empty()) fail("it holds more than a model, such as ", stranger, ", so it is not replaced", remedy);
}

void write_into_hdf5(Model const& model, std::string const& path, std::string const& group, std::size_t bytes,
                     Writes writes) {
  h5::Session const session;
  if (!has_hdf5_content(path)) fail(path, " exists and is not an HDF5 file, so it has no groups; choose another name");
  if (writes == Writes::no) {
    // Opening for writing would already change the file.
    h5::require_updatable(path);
    free_place(h5::open_file(path), group);
    return;
  }
  // HDF5 cannot undo a write that fails half way, and then opens none of the file. Older layouts take more room.
  constexpr std::size_t max_metadata = 1 << 17;
  require_room_to_grow(path, bytes + max_metadata);
  replace_model(model, h5::open_for_update(path), group);
}

}  // namespace detail

void save(Model const& model, hid_t location, std::string const& name) try {
  validate(model);
  detail::h5::Session const session;
  detail::replace_model(model, location, name);
} catch (Error const& error) {
  detail::fail("cannot save the model as HDF5 group ", name, ": ", error.what());
}

Model load(hid_t location, std::string const& name) try {
  detail::h5::Session const session;
  return detail::read_model(location, name);
} catch (Error const& error) {
  detail::fail("cannot load a model from HDF5 group ", name, ": ", error.what());
}

}  // namespace kermes
