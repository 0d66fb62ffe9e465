#pragma once

#include <kermes/communicator.hpp>
#include <kermes/model.hpp>

namespace kermes {

/// Writes XGBoost's format if the path ends in .json or .ubj, and otherwise Kermes's own, which is HDF5.
/// It replaces an earlier model, which stays whole until the new one is, but no file that holds anything else.
/// "FILE.h5:/group" writes one group of a new or existing file. With several ranks, rank 0 writes and all get its
/// Error.
void save(Model const& model, std::string const& path, Communicator const& ranks = {});

/// Throws what `save` would throw for a model of this kind, and saves nothing. Call it before a long training.
void require_savable(Model const& model, std::string const& path, Communicator const& ranks = {});

/// Reads a Kermes, XGBoost or LightGBM model, told apart by content; "FILE.h5:/group" names one inside a larger file.
/// With several ranks, rank 0 reads and all get its model or its Error.
Model load(std::string const& path, Communicator const& ranks = {});

}  // namespace kermes
