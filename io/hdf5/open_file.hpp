#pragma once

#include "hdf5/handle.hpp"

// Files that the host program may have open too. `open_file`, for reading, is declared with Handle.
namespace kermes::detail::h5 {

/// Opens an existing file for writing, under HDF5's lock where the file system has locks.
Handle open_for_update(std::string const& path);

/// The same for a file that this process has locked itself.
Handle open_own_for_update(std::string const& path);

/// Throws what `open_for_update` would, and leaves the file untouched.
void require_updatable(std::string const& path);

bool host_is_writing(std::string const& path);

/// Whether the file is HDF5, be it damaged or locked.
bool has_signature(std::string const& path);

/// Whether other bytes come before HDF5's own.
bool has_user_block(hid_t file);

}  // namespace kermes::detail::h5
