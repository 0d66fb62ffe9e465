#include "hdf5/handle.hpp"

#include <kermes/error.hpp>

namespace kermes::detail::h5 {
namespace {

/// The name of a file in memory. HDF5 first tries it on disk, and no file can be below /dev/null.
constexpr char const* nowhere = "/dev/null/kermes";

std::recursive_mutex& the_lock() {
  static std::recursive_mutex lock;
  return lock;
}

herr_t keep_innermost(unsigned depth, H5E_error2_t const* error, void* reason) {
  if (depth == 0 && error->desc) *static_cast<std::string*>(reason) = error->desc;
  return 0;
}

void* resize_image(void* /*old*/, std::size_t size, H5FD_file_image_op_t /*why*/, void* image) try {
  auto& bytes = *static_cast<std::string*>(image);
  bytes.resize(size);
  return bytes.data();
} catch (std::bad_alloc const&) {
  return nullptr;
}

/// Keeps a file's memory past its closing: a copy taken while it is open has a wrong checksum in HDF5 1.10.
H5FD_file_image_callbacks_t memory_in(std::string& image) {
  H5FD_file_image_callbacks_t callbacks = {};
  callbacks.image_realloc = resize_image;
  callbacks.image_free = [](void*, H5FD_file_image_op_t, void*) { return 0; };
  callbacks.udata_copy = [](void* same) { return same; };
  callbacks.udata_free = [](void*) { return 0; };
  callbacks.udata = &image;
  return callbacks;
}

}  // namespace

Session::Session() : lock_(the_lock()), silenced_(H5Eget_auto2(H5E_DEFAULT, &host_printer_, &host_data_) >= 0) {
  if (silenced_) H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Session::~Session() {
  if (silenced_) H5Eset_auto2(H5E_DEFAULT, host_printer_, host_data_);
}

void fail_to(std::string const& action) {
  std::string reason = "HDF5 gave no reason";
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &reason);
  H5Eclear2(H5E_DEFAULT);
  fail("cannot ", action, ": ", reason);
}

Handle::~Handle() {
  if (id_ < 0) return;
  Session const session;
  H5Idec_ref(id_);
}

std::string file_image(std::function<void(hid_t)> const& fill) {
  std::string const action = "build an HDF5 file in memory";
  Session const session;
  Handle const access(H5Pcreate(H5P_FILE_ACCESS), action);
  check(H5Pset_fapl_core(access, 1 << 20, false), action);
  // From the layout of 1.8 on, all metadata has checksums.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18), action);
  // Without blocks reserved ahead, the file has its final size before it is closed.
  check(H5Pset_meta_block_size(access, 0), action);
  check(H5Pset_small_data_block_size(access, 0), action);
  std::string image;
  H5FD_file_image_callbacks_t callbacks = memory_in(image);
  check(H5Pset_file_image_callbacks(access, &callbacks), action);
  std::size_t size = 0;
  {
    Handle const file(H5Fcreate(nowhere, H5F_ACC_TRUNC, timeless(H5P_FILE_CREATE), access), action);
    fill(file);
    check(H5Fflush(file, H5F_SCOPE_LOCAL), action);
    size = check(H5Fget_file_image(file, nullptr, 0), action);
  }
  image.resize(size);
  return image;
}

Handle open_image(std::string_view image) {
  std::string const action = "open an HDF5 file in memory";
  Handle const access(H5Pcreate(H5P_FILE_ACCESS), action);
  check(H5Pset_fapl_core(access, 1 << 20, false), action);
  check(H5Pset_file_image(access, const_cast<char*>(image.data()), image.size()), action);
  return {H5Fopen(nowhere, H5F_ACC_RDONLY, access), action};
}

Handle timeless(hid_t property_class) {
  Handle properties(H5Pcreate(property_class), "make HDF5 properties");
  check(H5Pset_obj_track_times(properties, false), "turn off time stamps");
  return properties;
}

Handle group_properties(hid_t parent) {
  std::string const action = "read a group's properties";
  Handle const group(H5Gopen2(parent, ".", H5P_DEFAULT), action);
  unsigned order = 0;
  check(H5Pget_link_creation_order(Handle(H5Gget_create_plist(group), action), &order), action);
  Handle properties = timeless(H5P_GROUP_CREATE);
  check(H5Pset_link_creation_order(properties, order), action);
  return properties;
}

}  // namespace kermes::detail::h5
