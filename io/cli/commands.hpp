#pragma once

#include "cli/engine.hpp"
#include "cli/options.hpp"

namespace kermes::cli {

/// Returns the exit status, which tells a run that SIGTERM cut short from a finished one.
int train(Options const& options, Engine const& engine);
void predict(Options const& options, Engine const& engine);
void eval(Options const& options, Engine const& engine);
void convert(Options const& options, Communicator const& ranks);
void inspect(Options const& options, Communicator const& ranks);

// What several commands share.

detail::Schema schema_of(Model const& model);

/// How an objective's labels are read.
detail::Labels labels_of(std::string const& objective, int num_class);

/// Reads this rank's share, and prints any warnings.
detail::DataTable read_rows(std::string const& path, detail::Labels labels, detail::Schema const* known,
                            Options const& options, Engine const& engine);

/// The rounds that --rounds or --best-round choose.
detail::Span chosen_rounds(Model const& model, Options const& options);

/// The model cut to those rounds, which must start at 0.
Model with_chosen_rounds(Model model, Options const& options);

/// Fails before any work is done if a file cannot be written, or would replace one of the inputs.
void require_writable(std::string const& path, std::vector<std::string> const& inputs, Communicator const& ranks);

}  // namespace kermes::cli
