#include "hdf5/table_reader.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "hdf5/numeric_dataset.hpp"
#include "parameters/number_text.hpp"

namespace kermes::detail {
namespace {

using h5::check;
using h5::Handle;

/// NetCDF-4 puts this before a variable that has a dimension's name but is not its coordinate.
constexpr std::string_view renamed = "_nc4_non_coord_";

/// From an HDF5 call that gives the length, and then the text.
template <class Get>
std::string text_from(Get const& get, std::string const& action) {
  std::string name(check(get(nullptr, 0), action), '\0');
  check(get(name.data(), name.size() + 1), action);
  return name;
}

bool is_bare_dimension(hid_t dataset) {
  return h5::attribute_of(dataset, "NAME").value_or(Attribute()).text.rfind("This is a netCDF dimension", 0) == 0;
}

std::string link_target(hid_t group, std::string const& name) {
  H5L_info_t info;
  if (H5Lget_info(group, name.c_str(), &info, H5P_DEFAULT) < 0 || info.type == H5L_TYPE_HARD) return "";
  std::string value(info.u.val_size, '\0');
  H5Lget_val(group, name.c_str(), value.data(), value.size(), H5P_DEFAULT);
  char const* file = value.c_str();
  char const* path = nullptr;
  if (info.type == H5L_TYPE_EXTERNAL) H5Lunpack_elink_val(value.data(), value.size(), nullptr, &file, &path);
  return text(", a link to ", file, path ? text(":", path) : "");
}

/// HDF5 would give fill values, and no error, for the parts of a virtual dataset that it cannot find.
void require_virtual_sources(hid_t dataset, std::string const& name) {
  namespace fs = std::filesystem;
  std::string const action = "examine dataset " + name;
  Handle const creation(H5Dget_create_plist(dataset), action);
  std::size_t count = 0;
  if (H5Pget_layout(creation) != H5D_VIRTUAL || std::getenv("HDF5_VDS_PREFIX")) return;
  check(H5Pget_virtual_count(creation, &count), action);
  fs::path const own = text_from([&](char* to, std::size_t room) { return H5Fget_name(dataset, to, room); }, action);
  for (std::size_t i = 0; i < count; ++i) {
    fs::path const file =
        text_from([&](char* to, auto room) { return H5Pget_virtual_filename(creation, i, to, room); }, action);
    auto const path =
        text_from([&](char* to, auto room) { return H5Pget_virtual_dsetname(creation, i, to, room); }, action);
    if ((file.string() + path).find('%') != std::string::npos) continue;  // a pattern
    std::error_code unused;
    fs::path const places[] = {file == "." ? own : own.parent_path() / file, own.parent_path() / file.filename(), file};
    if (std::none_of(std::begin(places), std::end(places), [&](fs::path const& place) {
          return fs::is_regular_file(place, unused) && H5Lexists(h5::open_file(place), path.c_str(), H5P_DEFAULT) > 0;
        }))
      fail("a part of the virtual dataset ", name, " is in ", file.string(), ":", path, ", which is not there");
  }
}

class Hdf5Group : public ArrayFile {
 public:
  Hdf5Group(std::string const& path, std::string const& group) {
    h5::Session const session;
    file_ = h5::open_file(path);
    group_ = Handle(H5Oopen(file_, group.empty() ? "/" : group.c_str(), H5P_DEFAULT), "open the group " + group);
    is_netcdf_ = H5Aexists(file_, "_NCProperties") > 0 || H5Aexists(file_, "_nc3_strict") > 0;
    if (H5Iget_type(group_) == H5I_GROUP) {
      list_group();
    } else {
      std::size_t const start = group.rfind('/') + 1;
      group_ = Handle(H5Gopen2(file_, ("/" + group.substr(0, start)).c_str(), H5P_DEFAULT), "open the group " + group);
      names_ = {group.substr(start)};
      is_one_dataset_ = true;
    }
  }

  bool is_netcdf() const override { return is_netcdf_; }
  std::vector<std::string> names() const override { return {names_.begin(), names_.end()}; }

  std::optional<Variable> find(std::string const& name) const override {
    h5::Session const session;
    std::string const path = stored_name(name);
    if (H5Lexists(group_, path.c_str(), H5P_DEFAULT) <= 0) return std::nullopt;
    if (is_one_dataset_ && names_.count(name) == 0 && name[0] != '/') return std::nullopt;
    std::string const action = "open dataset " + name + link_target(group_, path);
    Handle const object(H5Oopen(group_, path.c_str(), H5P_DEFAULT), action);
    if (H5Iget_type(object) != H5I_DATASET || is_bare_dimension(object)) return std::nullopt;
    require_virtual_sources(object, name);
    return h5::describe_dataset(object, name);
  }

  void read(Variable const& variable, Box const& box, double* to) override { read_as(variable, box, to); }
  void read(Variable const& variable, Box const& box, std::int64_t* to) override { read_as(variable, box, to); }

 private:
  std::string stored_name(std::string const& name) const {
    std::string other = name;
    other.insert(name.rfind('/') + 1, renamed);
    return H5Lexists(group_, other.c_str(), H5P_DEFAULT) > 0 ? other : name;
  }

  void list_group() {
    std::string const action = "list the group";
    std::vector<std::string> links;
    auto const note = [](hid_t, char const* name, H5L_info_t const*, void* list) {
      static_cast<std::vector<std::string>*>(list)->emplace_back(name);
      return 0;
    };
    check(H5Literate(group_, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note, &links), action);
    for (std::string const& name : links) {
      if (hid_t const id = H5Oopen(group_, name.c_str(), H5P_DEFAULT); id >= 0) {
        Handle const object(id, action);
        if (H5Iget_type(object) != H5I_DATASET) continue;
        bool const bare = is_bare_dimension(object);
        is_netcdf_ = is_netcdf_ || bare || H5Aexists(object, "_Netcdf4Dimid") > 0;
        if (bare) continue;
      }
      names_.insert(name.rfind(renamed, 0) == 0 ? name.substr(renamed.size()) : name);
    }
  }

  template <class T>
  void read_as(Variable const& variable, Box const& box, T* to) {
    h5::Session const session;
    if (open_name_ != variable.name) {
      std::string const action = "open dataset " + variable.name;
      Handle const access(H5Pcreate(H5P_DATASET_ACCESS), action);
      check(H5Pset_chunk_cache(access, ChunkCache::slots, ChunkCache::bytes, 1), action);
      open_ = Handle(H5Dopen2(group_, stored_name(variable.name).c_str(), access), action);
      open_name_ = variable.name;
    }
    h5::read_box(open_, variable.name, box, h5::native_type<T>(), to);
  }

  Handle file_, group_;
  std::set<std::string> names_;
  bool is_netcdf_ = false;
  bool is_one_dataset_ = false;
  Handle open_;  // the last that was read, with its cache
  std::string open_name_;
};

}  // namespace

bool is_hdf5_file(std::string const& path) {
  std::error_code unused;
  if (!std::filesystem::is_regular_file(path, unused)) return false;  // a look would consume a pipe
  h5::Session const session;
  return H5Fis_hdf5(path.c_str()) > 0;
}

std::unique_ptr<ArrayFile> open_hdf5(std::string const& path, std::string const& group) {
  return std::make_unique<Hdf5Group>(path, group);
}

}  // namespace kermes::detail
