#pragma once

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>

#include "backend/portable_sort.hpp"

// The CUDA overloads of the functions in portable_sort.hpp.
namespace kermes::detail {

using CudaBytes = Array<char, Kokkos::Cuda>;

inline void check_cub(cudaError_t status) {
  note_unrecorded_work();
  if (status != cudaSuccess) fail("a CUB call failed: ", cudaGetErrorString(status));
}

/// Calls `sort` as CUB wants: once to size its storage, then to work. The result ends in `pairs`.
template <class Key, class Sort>
void sort_with_cub(Kokkos::Cuda const& exec, CudaBytes& storage, Pairs<Key> pairs, std::int64_t count, Sort sort) {
  if (count > INT32_MAX) fail("cannot sort ", count, " entries on one GPU; the limit is ", INT32_MAX);
  cub::DoubleBuffer<Key> keys(pairs.keys, nullptr);
  cub::DoubleBuffer<std::uint32_t> values(pairs.values, nullptr);
  std::size_t bytes = 0;
  check_cub(sort(nullptr, bytes, keys, values));
  char* work = nullptr;
  Pairs<Key> const spare = spare_pairs(exec, storage, pairs, count, bytes + 1, &work);
  keys.d_buffers[1] = spare.keys;
  values.d_buffers[1] = spare.values;
  check_cub(sort(work, bytes, keys, values));
  using Memory = Kokkos::Cuda::memory_space;
  if (keys.selector) copy<Memory, Memory>(exec, pairs.keys, spare.keys, count);
  if (values.selector) copy<Memory, Memory>(exec, pairs.values, spare.values, count);
}

template <class Key>
void sort_pairs(Kokkos::Cuda const& exec, CudaBytes& storage, Pairs<Key> pairs, std::int64_t count, int bits) {
  sort_with_cub(exec, storage, pairs, count, [&](void* work, std::size_t& bytes, auto& keys, auto& values) {
    using Sort = cub::DeviceRadixSort;
    return pairs.values ? Sort::SortPairs(work, bytes, keys, values, int(count), 0, bits, exec.cuda_stream())
                        : Sort::SortKeys(work, bytes, keys, int(count), 0, bits, exec.cuda_stream());
  });
}

template <class Key>
void sort_pairs_in_segments(Kokkos::Cuda const& exec, CudaBytes& storage, Pairs<Key> pairs, std::int64_t count,
                            std::int64_t const* offsets, std::int64_t segments) {
  sort_with_cub(exec, storage, pairs, count, [&](void* work, std::size_t& bytes, auto& keys, auto& values) {
    using Sort = cub::DeviceSegmentedRadixSort;
    int const bits = 8 * sizeof(Key);
    return pairs.values ? Sort::SortPairs(work, bytes, keys, values, int(count), int(segments), offsets, offsets + 1, 0,
                                          bits, exec.cuda_stream())
                        : Sort::SortKeys(work, bytes, keys, int(count), int(segments), offsets, offsets + 1, 0, bits,
                                         exec.cuda_stream());
  });
}

inline void scan_exclusively(Kokkos::Cuda const& exec, CudaBytes& storage, std::uint64_t* values, std::int64_t count) {
  std::size_t bytes = 0;
  check_cub(cub::DeviceScan::ExclusiveSum(nullptr, bytes, values, values, count, exec.cuda_stream()));
  make_room(exec, "kermes::sort_storage", storage, bytes + 1);
  check_cub(cub::DeviceScan::ExclusiveSum(storage.data(), bytes, values, values, count, exec.cuda_stream()));
}

}  // namespace kermes::detail
