#pragma once

#include <kermes/parameters.hpp>

#include "backend/launch.hpp"
#include "training/scratch_file.hpp"

namespace kermes::detail {

/// Hands out the arrays that have an entry for each row. On a host they count against `max_memory_mib`, and those that
/// pass it lie in scratch files. On a device the budget is the bins' alone.
template <class Exec>
class RowMemory {
 public:
  RowMemory() = default;
  explicit RowMemory(Parameters const& parameters)
      : budget_(std::int64_t(parameters.max_memory_mib) << 20), directory_(parameters.scratch_dir) {}

  bool has_budget() const { return budget_ > 0; }
  std::int64_t budget() const { return budget_; }
  std::string const& directory() const { return directory_; }

  /// What is left of the budget once row arrays of `coming_bytes` are made.
  std::int64_t left(std::int64_t coming_bytes) const { return budget_ - *held_ - (counts_arrays ? coming_bytes : 0); }
  void spend(std::int64_t bytes) { *held_ += bytes; }

  /// Uninitialised bytes that last as long as the pointer.
  std::shared_ptr<char> block(Exec const& exec, char const* label, std::int64_t bytes) {
    if (!takes(bytes)) return ScratchFile(directory_, bytes).map();
    auto const array = make_array<char>(exec, label, bytes);
    return {array.data(),
            [array, held = held_, counted = has_budget() && counts_arrays ? bytes : 0](char*) { *held -= counted; }};
  }

  /// Both may be used as long as this lives.
  template <class T>
  Array<T, Exec> array(Exec const& exec, char const* label, std::size_t count) {
    return takes(count * sizeof(T)) ? make_array<T>(exec, label, count) : Array<T, Exec>(mapped<T>(count), count);
  }
  template <class T>
  Table<T, Exec> table(Exec const& exec, char const* label, std::size_t rows, std::size_t length) {
    if (takes(rows * length * sizeof(T))) return make_table<T>(exec, label, rows, length);
    return Table<T, Exec>(mapped<T>(rows * length), rows, length);
  }

 private:
  static constexpr bool counts_arrays = Tuning<Exec>::shares_host_memory;

  bool takes(std::int64_t bytes) {
    if (!has_budget() || !counts_arrays || bytes == 0) return true;
    if (*held_ + bytes > budget_) return false;
    *held_ += bytes;
    return true;
  }

  template <class T>
  T* mapped(std::size_t count) {
    return reinterpret_cast<T*>(maps_.emplace_back(ScratchFile(directory_, count * sizeof(T)).map()).get());
  }

  std::int64_t budget_ = 0;
  std::shared_ptr<std::int64_t> held_ = std::make_shared<std::int64_t>(0);
  std::string directory_;
  std::vector<std::shared_ptr<char>> maps_;
};

}  // namespace kermes::detail
