#pragma once

#include <chrono>

#include "cli/engine.hpp"

namespace kermes::cli {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// What --report writes. A run has two phases: reading, and the work.
class Report {
 public:
  explicit Report(Engine const& engine) : engine_(engine) {}

  void finish_reading(std::int64_t rows);
  /// Where the two take turns: moves that time from the reading to the work.
  void count_as_work(double seconds) { read_seconds_ -= seconds; }
  void add_scores(std::vector<Score> const& scores);
  /// `name` is the key for its seconds.
  void finish_work(std::string name);
  /// It is collective, and does nothing without a path.
  void write(std::string const& path, Model const& model) const;

 private:
  Engine const& engine_;
  Stopwatch clock_;
  double read_seconds_ = 0;
  double work_seconds_ = 0;
  std::string work_name_;
  std::int64_t rows_ = 0;
  std::int64_t read_peak_bytes_ = 0;
  Traffic traffic_;  // before the work, and then during it
  std::map<std::string, std::map<std::string, std::vector<double>>> scores_;
};

/// The model's content hash as 16 hexadecimal digits.
std::string hash_text(Model const& model);

}  // namespace kermes::cli
