#include "cli/checkpoints.hpp"

#include <algorithm>
#include <iostream>
#include <kermes/io.hpp>

#include "cli/output.hpp"

namespace kermes::cli {
namespace {

constexpr double seconds_between_copies = 0.1;

}  // namespace

void Checkpoints::follow(Round const& round) {
  if (ranks_.rank() != 0) return;
  // The host may queue rounds far ahead of a GPU, so its clock alone cannot tell when one is due.
  if (++rounds_since_copy_ < rounds_between_copies_ && since_copy_.seconds() < seconds_between_copies) return;
  try {
    copy_new_rounds(round.model());
  } catch (Error const&) {
    if (ranks_.size() == 1) throw;  // otherwise all ranks meet it together, when they ask for the model
  }
  double const fit = seconds_between_copies * rounds_since_copy_ / std::max(since_copy_.seconds(), 1e-6);
  rounds_between_copies_ = int(std::clamp(fit, 1.0, 2.0 * rounds_since_copy_));
  rounds_since_copy_ = 0;
  since_copy_ = {};
}

void Checkpoints::copy_new_rounds(Model const& model) {
  std::lock_guard const lock(lock_);
  if (copy_ && copy_->rounds() == model.rounds()) return;
  is_saved_ = false;
  if (!copy_) return annotate_(copy_.emplace(model));
  // A round changes nothing else.
  copy_->trees.insert(copy_->trees.end(), model.trees.begin() + std::ptrdiff_t(copy_->trees.size()), model.trees.end());
  copy_->round_ends.insert(copy_->round_ends.end(), model.round_ends.begin() + copy_->rounds(), model.round_ends.end());
  copy_->smooth = model.smooth;
  copy_->objective_state = model.objective_state;
  copy_->best_round = model.best_round;
  copy_->best_score = model.best_score;
}

void Checkpoints::save(Round const& round) {
  ranks_.together([&] {
    Model const& model = round.model();
    if (ranks_.rank() != 0) return;
    copy_new_rounds(model);
    std::lock_guard const lock(lock_);
    kermes::save(*copy_, path_);
    is_saved_ = true;
  });
}

void Checkpoints::save_final(Model& model) {
  annotate_(model);
  ranks_.together([&] {
    std::lock_guard const lock(lock_);
    copy_.reset();
    is_saved_ = true;
    if (ranks_.rank() == 0) kermes::save(model, path_);
  });
}

void Checkpoints::rescue() noexcept try {
  std::lock_guard const lock(lock_);
  if (is_saved_) return;
  kermes::save(*copy_, path_);
  is_saved_ = true;
} catch (std::exception const& error) {
  std::cerr << "kermes: " << printable(error.what()) << '\n';
}

}  // namespace kermes::cli
