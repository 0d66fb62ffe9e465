#include "cli/stop_signals.hpp"

#include <semaphore.h>

#include <atomic>
#include <cerrno>
#include <csignal>

namespace kermes::cli {
namespace {

struct NamedSignal {
  int number;
  char const* name;
};

constexpr NamedSignal stopping[] = {{SIGTERM, "SIGTERM"}, {SIGINT, "SIGINT"},   {SIGHUP, "SIGHUP"},
                                    {SIGUSR1, "SIGUSR1"}, {SIGUSR2, "SIGUSR2"}, {SIGXCPU, "SIGXCPU"}};

std::atomic<int> first_signal{0};
std::atomic<bool> is_impatient{false}, is_over{false};
sem_t news;

void on_signal(int signal) {
  int const earlier_error = errno;
  if (int none = 0; !first_signal.compare_exchange_strong(none, signal) && signal == SIGINT) is_impatient = true;
  sem_post(&news);
  errno = earlier_error;
}

/// One that the parent ignores, as nohup does SIGHUP, stays ignored.
void handle_with(void (*handler)(int)) {
  for (NamedSignal const& signal : stopping) {
    struct sigaction action = {};
    sigaction(signal.number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action = {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigaction(signal.number, &action, nullptr);
  }
}

void watch(std::function<void()> const& rescue) {
  while (true) {
    if (sem_wait(&news) != 0) continue;
    if (is_over) return;
    rescue();
    if (!is_impatient) continue;
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);
  }
}

}  // namespace

StopSignals::StopSignals(std::function<void()> rescue) {
  sem_init(&news, 0, 0);
  watcher_ = std::thread(watch, std::move(rescue));
  handle_with(on_signal);
  std::signal(SIGPIPE, SIG_IGN);  // a Ctrl-C also ends the `tee` that the progress goes to
}

// The handlers stay, so that a late signal does not turn a saved model's exit status into a kill's.
StopSignals::~StopSignals() {
  is_over = true;
  sem_post(&news);
  watcher_.join();
}

int StopSignals::received() { return first_signal; }

std::string StopSignals::name_of(int signal) {
  for (NamedSignal const& known : stopping)
    if (known.number == signal) return known.name;
  return "a signal";
}

}  // namespace kermes::cli
