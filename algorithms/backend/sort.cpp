#include "backend/sort.hpp"

#include "backend/portable_sort.hpp"
#include "backend/short_sort.hpp"

#ifdef KERMES_TUNED_FOR_CUDA
#include "backend/cub_sort.hpp"
#endif

namespace kermes::detail {

template <class Exec>
template <class Key>
void Sorter<Exec>::sort(Exec const& exec, Key* keys, std::uint32_t* values, std::int64_t count, int bits) {
  if (count > 1 && bits > 0) sort_pairs(exec, storage_, Pairs<Key>{keys, values}, count, bits);
}

template <class Exec>
template <class Key>
void Sorter<Exec>::sort_segments(Exec const& exec, Key* keys, std::uint32_t* values, std::int64_t count,
                                 std::int64_t const* offsets, std::int64_t segments, std::int64_t longest) {
  if (longest <= SortByCounting<Key>::longest)
    return for_each_team(exec, "kermes::sort_short_segments", segments, SortByCounting<Key>{{keys, values}, offsets});
  if (segments == 1) return sort(exec, keys, values, count);
  // Long segments keep all threads busy one by one, and so need less storage.
  constexpr std::int64_t long_segment = 1 << 17;
  if (count >= segments * long_segment) {
    std::vector<std::int64_t> const starts = to_host(exec, offsets, segments + 1);
    for (std::int64_t s = 0; s < segments; ++s)
      sort(exec, keys + starts[s], values ? values + starts[s] : nullptr, starts[s + 1] - starts[s]);
    return;
  }
  if (count > 1) sort_pairs_in_segments(exec, storage_, Pairs<Key>{keys, values}, count, offsets, segments);
}

template <class Exec>
void Sorter<Exec>::exclusive_sum(Exec const& exec, std::int64_t* values, std::int64_t count) {
  if (count > 0) scan_exclusively(exec, storage_, reinterpret_cast<std::uint64_t*>(values), count);
}

#define KERMES_INSTANTIATE_FOR_KEY(Exec, Key)                                                                     \
  template void Sorter<Exec>::sort(Exec const&, Key*, std::uint32_t*, std::int64_t, int);                         \
  template void Sorter<Exec>::sort_segments(Exec const&, Key*, std::uint32_t*, std::int64_t, std::int64_t const*, \
                                            std::int64_t, std::int64_t);
#define KERMES_INSTANTIATE(Exec)                  \
  template class Sorter<Exec>;                    \
  KERMES_INSTANTIATE_FOR_KEY(Exec, std::uint32_t) \
  KERMES_INSTANTIATE_FOR_KEY(Exec, std::uint64_t)
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
