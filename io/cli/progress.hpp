#pragma once

#include "cli/options.hpp"
#include "cli/report.hpp"

namespace kermes::cli {

/// On standard error: a terminal gets one line that changes, and a log a line now and then.
class Progress {
 public:
  /// `rounds` are those to be trained.
  Progress(Options const& options, Communicator const& ranks, detail::Span rounds);
  Progress(Progress const&) = delete;
  Progress& operator=(Progress const&) = delete;
  ~Progress() { clear(); }

  void update(Round const& round);
  /// Sums up, with the scores of the last round that the model kept. `signal` cut the run short, or is 0.
  void finish(Model const& model, std::string const& path, int signal);

 private:
  void clear();
  std::string time_left(int rounds) const;

  bool silent_;
  bool on_terminal_;
  int print_every_;
  detail::Span rounds_;
  Stopwatch clock_;
  double first_round_seconds_ = 0;
  double shown_at_ = 0;
  bool line_is_open_ = false;
  std::vector<std::string> scores_;  // for each round
};

}  // namespace kermes::cli
