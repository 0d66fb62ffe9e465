#pragma once

#include <functional>
#include <string>
#include <thread>

namespace kermes::cli {

/// While it lives, the signals of batch systems and terminals ask the command to stop, and do not end it.
/// There is one at a time.
class StopSignals {
 public:
  /// `rescue` runs on another thread at the first signal, since a kill may soon follow. It runs again before a second
  /// Ctrl-C ends the process. It must not throw.
  explicit StopSignals(std::function<void()> rescue);
  StopSignals(StopSignals const&) = delete;
  StopSignals& operator=(StopSignals const&) = delete;
  ~StopSignals();

  /// The first signal that came, or 0.
  static int received();

  static std::string name_of(int signal);

 private:
  std::thread watcher_;
};

}  // namespace kermes::cli
