#include "numerics/exact_sums.hpp"

namespace kermes::detail {
namespace {

/// Multiplies by `sign`, leaves 32 bits in each digit, and returns whether the result is negative.
KOKKOS_INLINE_FUNCTION bool carry(std::int64_t const* words, int sign, std::uint32_t* digits) {
  std::int64_t rest = 0;
  for (int i = 0; i < LongSum::digits; ++i) {
    rest += sign * words[i];
    digits[i] = std::uint32_t(rest);
    rest >>= 32;
  }
  return rest < 0;
}

KOKKOS_INLINE_FUNCTION double rounded(std::int64_t const* words) {
  bool const rises = words[LongSum::digits] > 0;
  bool const falls = words[LongSum::digits + 1] > 0;
  if (rises && falls) return not_a_number();
  if (rises || falls) return rises ? infinity() : -infinity();

  std::uint32_t digits[LongSum::digits];
  bool const negative = carry(words, 1, digits);
  if (negative) carry(words, -1, digits);

  int top = LongSum::digits - 1;
  while (top > 2 && digits[top] == 0) --top;
  std::uint64_t leading = std::uint64_t(digits[top]) << 32 | digits[top - 1];
  int exponent = 32 * (top - 1) + LongSum::lowest_exponent;
  for (int bit = 31; bit >= 0 && leading >> 63 == 0; --bit, --exponent)
    leading = leading << 1 | (digits[top - 2] >> bit & 1);
  double const size = double(leading) * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
  return negative ? -size : size;
}

struct RoundTotals {
  std::int64_t const* words;
  double* totals;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t sum) const {
    totals[sum] = rounded(words + sum * LongSum::words);
  }
};

}  // namespace

template <class Exec>
ExactSums<Exec>::ExactSums(Exec const& exec, Communicator const& ranks, int sums)
    : words_(make_array<std::int64_t>(exec, "kermes::long_sums", std::size_t(sums) * LongSum::words)),
      totals_(make_array<double>(exec, "kermes::totals", sums)),
      combiner_(ranks) {}

template <class Exec>
void ExactSums<Exec>::round_totals(Exec const& exec) {
  combiner_(exec, Combine::sum, words_.data(), words_.size());
  for_each(exec, "kermes::round_totals", std::int64_t(totals_.size()), RoundTotals{words_.data(), totals_.data()});
}

#define KERMES_INSTANTIATE(Exec) template class ExactSums<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
