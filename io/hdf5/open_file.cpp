#include "hdf5/open_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <kermes/error.hpp>
#include <thread>
#include <vector>

namespace kermes::detail::h5 {
namespace {

constexpr char const* looking = "look at the open files";

hid_t driver_of(hid_t file) { return H5Pget_driver(Handle(H5Fget_access_plist(file), looking)); }

/// The descriptor tells where there is one: since the opening, the name may have come to mean another file.
bool is_same_file(hid_t file, std::string const& path) {
  void* descriptor = nullptr;
  if (driver_of(file) == H5FD_SEC2 && H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor) >= 0) {
    struct stat opened = {}, named = {};
    return ::fstat(*static_cast<int*>(descriptor), &opened) == 0 && ::stat(path.c_str(), &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
  }
  std::string name(check(H5Fget_name(file, nullptr, 0), looking), '\0');
  H5Fget_name(file, name.data(), name.size() + 1);
  std::error_code absent;
  return std::filesystem::equivalent(name, path, absent);
}

bool is_parallel([[maybe_unused]] hid_t file) {
#ifdef H5_HAVE_PARALLEL
  return driver_of(file) == H5FD_MPIO;
#else
  return false;
#endif
}

/// HDF5 opens a file again only with the very settings of the first time, so the host's own identifier serves.
/// A file stays open as long as any object in it does.
Handle opened_by_host(std::string const& path) {
  constexpr unsigned kinds = H5F_OBJ_FILE | H5F_OBJ_GROUP | H5F_OBJ_DATASET | H5F_OBJ_ATTR;
  std::vector<hid_t> objects(check(H5Fget_obj_count(H5F_OBJ_ALL, kinds), looking));
  if (objects.empty()) return {};
  objects.resize(check(H5Fget_obj_ids(H5F_OBJ_ALL, kinds, objects.size(), objects.data()), looking));
  for (hid_t const object : objects) {
    hid_t const id = H5Iget_file_id(object);
    if (id < 0) continue;
    if (Handle file(id, looking); is_same_file(file, path)) return file;
  }
  return {};
}

bool is_writable(hid_t file) {
  unsigned intent = 0;
  check(H5Fget_intent(file, &intent), looking);
  return (intent & H5F_ACC_RDWR) != 0;
}

Handle access_properties(bool locks) {
  Handle access(H5Pcreate(H5P_FILE_ACCESS), "start HDF5");
  check(H5Pset_file_locking(access, locks, true), "set file locking");
  return access;
}

bool failed_to_lock() {
  bool found = false;
  auto const look = [](unsigned, H5E_error2_t const* error, void* result) {
    *static_cast<bool*>(result) |= error->min_num == H5E_CANTLOCKFILE;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, look, &found);
  return found;
}

/// Another save into the same file is over soon.
void wait_until(std::function<bool()> const& got_the_lock) {
  for (int tries = 100; tries > 0; --tries) {
    if (got_the_lock()) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  fail("another program has it open, and writing would damage it; close it there, or choose another file");
}

Handle opened_by_host_for_update(std::string const& path) {
  Handle file = opened_by_host(path);
  if (file < 0) return file;
  if (is_parallel(file)) fail("this program has it open through MPI; on all ranks, save to its hid_t and not its path");
  if (!is_writable(file)) fail("this program has it open read-only; close it, or open it with H5F_ACC_RDWR");
  return file;
}

}  // namespace

Handle open_file(std::string const& path) {
  // Reading through MPI may be collective, and only one rank is here.
  if (Handle file = opened_by_host(path); file >= 0 && !is_parallel(file)) return file;
  std::string const action = "open " + path + " as HDF5";
  Handle const access = access_properties(false);
  // A file that another process writes in SWMR mode opens only in that mode.
  unsigned const plain = H5F_ACC_RDONLY, shared = H5F_ACC_SWMR_READ;  // nvcc garbles these macros in a braced list
  for (unsigned const mode : {plain, shared})
    if (hid_t const file = H5Fopen(path.c_str(), mode, access); file >= 0) return {file, action};
  return {H5Fopen(path.c_str(), plain, access), action};
}

bool host_is_writing(std::string const& path) {
  Handle const file = opened_by_host(path);
  return file >= 0 && is_writable(file);
}

Handle open_for_update(std::string const& path) {
  if (Handle file = opened_by_host_for_update(path); file >= 0) return file;
  require_updatable(path);
  Handle const access = access_properties(true);
  hid_t file = H5I_INVALID_HID;
  wait_until([&] {
    file = H5Fopen(path.c_str(), H5F_ACC_RDWR, access);
    return file >= 0 || !failed_to_lock();
  });
  return {file, "open " + path + " for writing"};
}

Handle open_own_for_update(std::string const& path) {
  return {H5Fopen(path.c_str(), H5F_ACC_RDWR, access_properties(false)), "open " + path + " for writing"};
}

void require_updatable(std::string const& path) {
  if (opened_by_host_for_update(path) >= 0) return;
  wait_until([&] {
    int const descriptor = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
    if (descriptor < 0) fail(std::generic_category().message(errno));
    bool const is_free = ::flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
    ::close(descriptor);
    return is_free;
  });
}

bool has_signature(std::string const& path) {
  std::ifstream file(path, std::ios::binary);
  std::string found(8, '\0');
  for (std::streamoff at = 0; file.seekg(at).read(found.data(), 8); at = std::max<std::streamoff>(2 * at, 512))
    if (found == "\x89HDF\r\n\x1a\n") return true;
  return false;
}

bool has_user_block(hid_t file) {
  std::string const action = "look for a user block";
  hsize_t size = 0;
  check(H5Pget_userblock(Handle(H5Fget_create_plist(file), action), &size), action);
  return size > 0;
}

}  // namespace kermes::detail::h5
