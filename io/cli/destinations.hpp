#pragma once

#include <kermes/communicator.hpp>

// What an output may take the place of. All are collective, change no file, and pass an empty path.
namespace kermes::cli {

/// Throws if writing `path` would remove one of `inputs`. Each is "FILE" or "FILE:/name".
void require_apart(std::string const& path, std::vector<std::string> const& inputs, Communicator const& ranks);

/// Throws unless text can be written there, with nothing lost but an earlier output of the command.
/// `classes` are the labels that predictions may hold.
void require_text_destination(std::string const& path, Communicator const& ranks,
                              std::vector<std::string> const& classes = {});

/// In lower case, with its dot.
std::string ending_of(std::string const& file);

/// Whether the name asks for HDF5.
bool names_hdf5(std::string const& path);

}  // namespace kermes::cli
