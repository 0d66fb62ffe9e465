#pragma once

#include "cli/options.hpp"

// What a model remembers of how its training rows were read: Model::data_options.
namespace kermes::cli {

/// The flags that a model can remember, and so the words of --without.
std::vector<std::string> remembered_flags();

/// Drops from the model what --without names. Of the rest, what this command needs and the user left out becomes a
/// part of the options.
Options with_remembered(Options options, Model& model);

/// What the model that was trained on `rows` should remember.
std::map<std::string, std::string> data_options(Options const& options, detail::Schema const& rows, Model const& model);

/// Adds the numbers among the --missing words to `values`.
void add_missing_values(Options const& options, std::vector<double>& values);

/// To follow an error in reading, if a remembered flag may be its cause.
std::string remembered_hint(Options const& options, std::string const& message);

}  // namespace kermes::cli
