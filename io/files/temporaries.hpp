#pragma once

#include <filesystem>

// A writer holds a lock on its temporary file, which ends with its process. That tells a live file from a leftover.
namespace kermes::detail {

/// Creates and locks a new temporary file in `folder`. Returns its descriptor, or -1 with errno set.
int open_temporary(std::filesystem::path const& folder, std::string& path);

/// Removes the temporary files of writers that were killed, as far as it may.
void remove_abandoned_temporaries(std::filesystem::path const& folder);

}  // namespace kermes::detail
