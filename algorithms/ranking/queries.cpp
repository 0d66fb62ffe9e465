#include "ranking/queries.hpp"

#include "backend/largest.hpp"
#include "collectives/combine.hpp"

namespace kermes::detail {
namespace {

template <class Exec>
Array<std::int64_t, Exec> offsets_of(Exec const& exec, Targets<Exec> const& targets, std::string const& user) {
  if (!has_queries(targets) && targets.ranks.size() > 1)
    fail(user, " needs query groups on several ranks; give each row its query");
  if (targets.group_offsets.size() > 0) return targets.group_offsets;
  return to_device(exec, "kermes::query_offsets", std::vector<std::int64_t>{0, targets.rows});
}

template <class Exec>
Array<double, Exec> make_discounts(Exec const& exec, Array<std::int64_t, Exec> const& offsets) {
  std::int64_t const longest = largest_of(
      exec, "kermes::longest_query", std::int64_t(offsets.size()) - 1,
      KOKKOS_LAMBDA(std::int64_t query) { return offsets(query + 1) - offsets(query); });
  auto const discounts = make_array<double>(exec, "kermes::discounts", longest);
  for_each(
      exec, "kermes::discounts", longest,
      KOKKOS_LAMBDA(std::int64_t place) { discounts(place) = ln2 / log(double(place + 2)); });
  return discounts;
}

template <class Exec>
void index_rows(Exec const& exec, Targets<Exec> const& targets, Array<std::int64_t, Exec> const& offsets,
                std::uint32_t* query_of, std::uint32_t* by_identity, Sorter<Exec>& sorter) {
  auto const queries = std::int64_t(offsets.size()) - 1;
  RowIds const ids = targets.ids();
  auto const keys = make_array<std::uint64_t>(exec, "kermes::identity_keys", ids.given ? targets.rows : 0);
  for_each(
      exec, "kermes::index_queries", targets.rows, KOKKOS_LAMBDA(std::int64_t row) {
        query_of[row] = std::uint32_t(first_not_below(offsets.data(), 0, queries, row + 1) - 1);
        by_identity[row] = std::uint32_t(row);
        if (ids.given) keys(row) = std::uint64_t(ids(row)) ^ 1ULL << 63;
      });
  if (ids.given) sorter.sort_segments(exec, keys.data(), by_identity, targets.rows, offsets.data(), queries);
  wait_for(exec);
}

struct IdealGain {
  QueryLayout queries;
  float const* labels;
  std::uint32_t const* by_label;
  ArrayView<double const> discounts;
  int cutoff;
  bool exponential;

  KOKKOS_INLINE_FUNCTION double gain(std::int64_t sorted_index) const {
    return gain_of(labels[by_label[sorted_index]], exponential);
  }

  KOKKOS_INLINE_FUNCTION double scale(std::int64_t sorted_index) const {
    double const bound =
        gain(queries.begin(sorted_index)) * double(queries.end(sorted_index) - queries.begin(sorted_index));
    return bound > 0 ? power_of_two(62 - bits_above(bound)) : 1;
  }

  KOKKOS_INLINE_FUNCTION std::int64_t operator()(std::int64_t sorted_index) const {
    std::int64_t const place = sorted_index - queries.begin(sorted_index);
    return place < cutoff ? std::int64_t(gain(sorted_index) * discounts[place] * scale(sorted_index)) : 0;
  }
};

}  // namespace

template <class Exec>
bool has_queries(Targets<Exec> const& targets) {
  return combined(targets.ranks, Combine::max, targets.group_offsets.size() > 0) != 0;
}

template <class Exec>
Queries<Exec>::Queries(Exec const& exec, Targets<Exec> const& targets, std::string const& user)
    : rows_(targets.rows),
      offsets_(offsets_of(exec, targets, user)),
      query_of_(make_array<std::uint32_t>(exec, "kermes::query_of", rows_)),
      by_identity_(make_array<std::uint32_t>(exec, "kermes::by_identity", rows_)),
      discounts_(make_discounts(exec, offsets_)) {
  index_rows(exec, targets, offsets_, query_of_.data(), by_identity_.data(), sorter_);
}

template <class Exec>
void Queries<Exec>::sort_again(Exec const& exec, float const* values, std::uint32_t const* unsorted,
                               Ordering<Exec>& order) {
  make_room(exec, "kermes::query_keys", order.keys, rows_);
  make_room(exec, "kermes::query_order", order.rows, rows_);
  std::uint32_t* const keys = order.keys.data();
  std::uint32_t* const rows = order.rows.data();
  for_each(
      exec, "kermes::query_keys", rows_, KOKKOS_LAMBDA(std::int64_t sorted_index) {
        rows[sorted_index] = unsorted[sorted_index];
        keys[sorted_index] = ~key_of(values[unsorted[sorted_index]]);
      });
  sorter_.sort_segments(exec, keys, rows, rows_, offsets_.data(), count(), longest());
}

template <class Exec>
Array<double, Exec> Queries<Exec>::ideal_gains(Exec const& exec, float const* labels, int cutoff, bool exponential) {
  Ordering<Exec> by_label;
  Array<std::int64_t, Exec> sums;
  sort(exec, labels, by_label);
  IdealGain const term{layout(), labels, by_label.rows.data(), discounts(), cutoff, exponential};
  running_sums(exec, sums, term);
  auto const ideal = make_array<double>(exec, "kermes::ideal_gains", count());
  for_each(
      exec, "kermes::ideal_gains", count(), KOKKOS_LAMBDA(std::int64_t query) {
        std::int64_t const begin = term.queries.offsets[query];
        std::int64_t const end = term.queries.offsets[query + 1];
        ideal(query) = begin < end ? between(sums.data(), begin, end) / term.scale(begin) : 0;
      });
  wait_for(exec);
  return ideal;
}

#define KERMES_INSTANTIATE(Exec) \
  template class Queries<Exec>;  \
  template bool has_queries(Targets<Exec> const&);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
