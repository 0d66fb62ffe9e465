#pragma once

#include <mutex>

#include "cli/report.hpp"

namespace kermes::cli {

/// Saves the model of a training, and keeps a copy of its finished rounds that another thread can save in the middle
/// of a round. Only rank 0 keeps or writes anything.
class Checkpoints {
 public:
  /// `annotate` adds what the command knows to a model.
  Checkpoints(std::string path, Communicator ranks, std::function<void(Model&)> annotate)
      : path_(std::move(path)), ranks_(std::move(ranks)), annotate_(std::move(annotate)) {}

  /// Brings the copy up to date after each long round, and about ten times a second among short ones, since asking
  /// for the model makes the host wait for a GPU.
  void follow(Round const& round);

  /// Both are collective.
  void save(Round const& round);
  void save_final(Model& model);

  /// Saves the copy if the file lacks some of it. Any thread may call it; it waits for a save that is under way.
  void rescue() noexcept;

 private:
  void copy_new_rounds(Model const& model);

  std::string path_;
  Communicator ranks_;
  std::function<void(Model&)> annotate_;

  Stopwatch since_copy_;
  int rounds_since_copy_ = 0;
  int rounds_between_copies_ = 1;

  std::mutex lock_;  // of the file, and of these two
  std::optional<Model> copy_;
  bool is_saved_ = true;
};

}  // namespace kermes::cli
