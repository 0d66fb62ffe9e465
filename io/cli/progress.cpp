#include "cli/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <utility>

#include "cli/output.hpp"
#include "cli/stop_signals.hpp"

namespace kermes::cli {
namespace {

using detail::text;

constexpr double terminal_seconds = 0.1;
constexpr double log_seconds = 30;

std::string duration_text(double seconds) {
  auto const whole = std::int64_t(seconds);
  if (whole >= 3600) return text(whole / 3600, " h ", whole % 3600 / 60, " min");
  if (whole >= 60) return text(whole / 60, " min ", whole % 60, " s");
  return text(std::fixed, std::setprecision(1), seconds, " s");
}

/// A line that wraps cannot be redrawn.
std::size_t terminal_width() {
  winsize size = {};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress(Options const& options, Communicator const& ranks, detail::Span rounds)
    : silent_(options.quiet || ranks.rank() != 0),
      on_terminal_(isatty(STDERR_FILENO) != 0 && options.print_every == 0),
      print_every_(options.print_every),
      rounds_(rounds) {}

void Progress::update(Round const& round) {
  if (silent_) return;
  std::string& scores = scores_.emplace_back();
  for (Score const& score : round.scores) scores += text("  ", score.set, ' ', score.metric, ' ', score.value);
  double const now = clock_.seconds();
  bool const first = scores_.size() == 1;
  if (first) first_round_seconds_ = now;
  bool const due = on_terminal_ ? first || now - shown_at_ >= terminal_seconds : now - shown_at_ >= log_seconds;
  if (print_every_ > 0 ? round.rounds % print_every_ != 0 : !due) return;
  shown_at_ = now;
  std::string const line = printable(text("round ", round.rounds, '/', rounds_.end, time_left(round.rounds), scores));
  std::cerr << (on_terminal_ ? '\r' + line.substr(0, terminal_width() - 1) + "\x1b[K" : line + '\n');
  line_is_open_ = on_terminal_;
}

/// The first round also bins the data, so it counts only while it is the only one.
std::string Progress::time_left(int rounds) const {
  std::int64_t const later_rounds = rounds - rounds_.begin - 1;
  double const each = later_rounds > 0 ? (clock_.seconds() - first_round_seconds_) / double(later_rounds) : shown_at_;
  return ", " + duration_text(each * double(rounds_.end - rounds)) + " left";
}

void Progress::finish(Model const& model, std::string const& path, int signal) {
  if (silent_) return;
  clear();
  auto const added = std::size_t(std::max<std::int64_t>(model.rounds() - rounds_.begin, 0));
  std::string line = text(path, ": ", model.rounds(), " rounds in ", duration_text(clock_.seconds()));
  if (added < scores_.size()) line += text(", the best of ", rounds_.begin + scores_.size());
  if (signal != 0) line += ", cut short by " + StopSignals::name_of(signal) + "; go on with --from";
  if (added > 0 && added <= scores_.size()) line += scores_[added - 1];
  std::cerr << printable(line) + '\n';
}

void Progress::clear() {
  if (std::exchange(line_is_open_, false)) std::cerr << "\r\x1b[K";
}

}  // namespace kermes::cli
