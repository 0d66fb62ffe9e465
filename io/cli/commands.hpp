#pragma once

#include "cli/reading.hpp"

namespace kermes::cli {

/// Returns the exit status, which tells a run that a signal cut short from a finished one.
int train(Options const& options, Engine const& engine);
void predict(Options const& options, Engine const& engine);
void eval(Options const& options, Engine const& engine);
void fit_validity(Options const& options, Engine const& engine);
void convert(Options const& options);
void inspect(Options const& options);

// What several commands share.

/// What reads a model's rows with their labels, by the flags that it remembers. It gains the markers that are given.
struct LabelledReader {
  LabelledReader(Model& model, Options const& typed, Engine const& engine);
  LabelledReader(LabelledReader const&) = delete;
  LabelledReader& operator=(LabelledReader const&) = delete;
  ~LabelledReader() = default;

  Options const options;
  detail::Schema const known;
  Reader const reader;
};

/// For a command that trains and scores nothing.
void require_no_parameters(Options const& options, char const* command);

/// The rounds that --rounds or --best-round choose.
detail::Span chosen_rounds(Model const& model, Options const& options);

/// The model cut to those rounds, which must start at 0.
Model with_chosen_rounds(Model model, Options const& options);

/// The checks of --report, before any work is done.
void require_report_destination(Options const& options, Communicator const& ranks);

}  // namespace kermes::cli
