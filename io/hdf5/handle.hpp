#pragma once

#include <hdf5.h>

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <type_traits>
#include <utility>

namespace kermes::detail::h5 {

/// Make one before any HDF5 call, and keep it until the last Handle is gone. It holds the process's one lock, as
/// HDF5 is rarely built thread-safe, and keeps HDF5 from printing. Sessions may nest.
class Session {
 public:
  Session();
  Session(Session const&) = delete;
  Session& operator=(Session const&) = delete;
  ~Session();

 private:
  std::lock_guard<std::recursive_mutex> lock_;
  H5E_auto2_t host_printer_ = nullptr;
  void* host_data_ = nullptr;
  bool silenced_ = false;
};

/// Throws "cannot ACTION: HDF5's own reason".
[[noreturn]] void fail_to(std::string const& action);

/// Passes on the result of an HDF5 call unless it is negative. `action` is such as "read x".
template <class Result>
Result check(Result result, std::string const& action) {
  if (result < 0) fail_to(action);
  return result;
}

/// Owns an identifier of any kind.
class Handle {
 public:
  Handle() = default;
  Handle(hid_t id, std::string const& action) : id_(check(id, action)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor): it stands in for a hid_t

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Opens for reading, with no file lock, also a file that the host has open.
Handle open_file(std::string const& path);

/// The bytes of a new file, which `fill` is given open. Built in memory, so that only `write_file` meets a full disk.
std::string file_image(std::function<void(hid_t)> const& fill);

/// Opens such bytes for reading.
Handle open_image(std::string_view image);

/// Creation properties of the class H5P_GROUP_CREATE, H5P_DATASET_CREATE or H5P_FILE_CREATE, with time stamps off.
Handle timeless(hid_t property_class);

/// Timeless properties for a group below `parent`. They track the order of links if the parent does, as NetCDF writes
/// to no file that has a group without it.
Handle group_properties(hid_t parent);

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<T, std::int32_t>) return H5T_NATIVE_INT32;
  if constexpr (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
  if constexpr (std::is_same_v<T, std::uint32_t>) return H5T_NATIVE_UINT32;
  if constexpr (std::is_same_v<T, std::uint64_t>) return H5T_NATIVE_UINT64;
  static_assert(sizeof(T) == 1 || sizeof(T) == 4 || sizeof(T) == 8, "no HDF5 type is known for this one");
  return H5T_NATIVE_UINT8;
}

}  // namespace kermes::detail::h5
