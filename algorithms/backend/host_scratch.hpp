#pragma once

#include <cstddef>
#include <new>

namespace kermes::detail {

/// A host thread's team scratch, where that is too large for the small stacks that simulations give their threads.
/// It is allocated when a thread first needs that much, and lasts until the thread ends. Teams do not nest.
class HostScratch {
 public:
  static constexpr std::size_t max_on_stack = 4096, alignment = 64;

  static void* of_this_thread(std::size_t bytes) {
    if (bytes > bytes_) {
      [[maybe_unused]] thread_local HostScratch const owner;
      release();
      memory_ = ::operator new(bytes, std::align_val_t(alignment));
      bytes_ = bytes;
    }
    return memory_;
  }

  ~HostScratch() { release(); }

 private:
  static void release() {
    ::operator delete(memory_, std::align_val_t(alignment));
    memory_ = nullptr;
    bytes_ = 0;
  }

  // Not members of the owner, as a program's exit handlers run after it is gone, and may still predict.
  static inline thread_local void* memory_ = nullptr;
  static inline thread_local std::size_t bytes_ = 0;
};

}  // namespace kermes::detail
