#include "training/histogram_exchange.hpp"

#include "collectives/transport.hpp"

namespace kermes::detail {
namespace {

// A piece is its length and then, for each column's g and h, a width and the values' low bytes. A value is written as a
// whole word, which the next one overwrites in part; so a piece ends with a word to spare.
constexpr std::size_t word_bytes = sizeof(std::uint64_t);
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's low bytes must come first");

std::uint64_t word_at(char const* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, word_bytes);
  return word;
}

/// Small values of either sign become small.
std::uint64_t folded(std::int64_t value) { return std::uint64_t(value) << 1 ^ std::uint64_t(value >> 63); }
std::int64_t unfolded(std::uint64_t code) { return std::int64_t(code >> 1 ^ (0 - (code & 1))); }

}  // namespace

HistogramExchange::HistogramExchange(Communicator ranks, std::vector<FeatureGroup> const& groups,
                                     std::vector<Column> const& columns)
    : ranks_(std::move(ranks)), strips_(ranks_.size()) {
  std::vector<Strip> all;
  std::int64_t bins = 0, before = 0;
  for (std::size_t group = 0; group < groups.size(); ++group)
    for (int in_group = 0; in_group < groups[group].used_features; ++in_group) {
      int const column = int(group) * features_per_group + in_group;
      all.push_back({groups[group].first_bin, columns[column].bins, column});
      bins += all.back().bins;
    }
  for (Strip const& strip : all) {
    strips_[(before + strip.bins / 2) * ranks_.size() / bins].push_back(strip);
    before += strip.bins;
  }
}

ColumnRange HistogramExchange::owned() const {
  auto const& mine = strips_[ranks_.rank()];
  return mine.empty() ? ColumnRange{0, 0} : ColumnRange{mine.front().column, mine.back().column + 1};
}

std::string HistogramExchange::packed(BinSums const* histogram, int owner) const {
  std::string piece(2 * word_bytes, '\0');
  std::vector<std::uint64_t> codes;
  for (Strip const& strip : strips_[owner])
    for (auto const sums : {&BinSums::g, &BinSums::h}) {
      codes.resize(strip.bins);
      std::uint64_t all = 0;
      for (int bin = 0; bin < strip.bins; ++bin)
        all |= codes[bin] = folded((histogram[strip.first_bin + bin].*sums)[strip.column % features_per_group]);
      std::size_t width = 0;
      for (; all != 0; all >>= 8) ++width;
      std::size_t const first = piece.size() - word_bytes;
      piece.resize(piece.size() + 1 + strip.bins * width);
      piece[first] = char(width);
      char* const to = &piece[first + 1];
      for (int bin = 0; width > 0 && bin < strip.bins; ++bin) std::memcpy(to + bin * width, &codes[bin], word_bytes);
    }
  std::uint64_t const length = piece.size();
  std::memcpy(piece.data(), &length, word_bytes);
  return piece;
}

void HistogramExchange::add(char const* packed, BinSums* histogram) const {
  packed += word_bytes;
  for (Strip const& strip : strips_[ranks_.rank()])
    for (auto const sums : {&BinSums::g, &BinSums::h}) {
      std::size_t const width = std::uint8_t(*packed++);
      for (int bin = 0; width > 0 && bin < strip.bins; ++bin, packed += width)
        (histogram[strip.first_bin + bin].*sums)[strip.column % features_per_group] +=
            unfolded(word_at(packed) & ~std::uint64_t(0) >> (64 - 8 * width));
    }
}

void HistogramExchange::operator()(BinSums* histograms, std::int64_t count, std::int64_t bins_of_one) const {
  Kokkos::DefaultHostExecutionSpace const host;
  int const size = ranks_.size();
  std::vector<std::string> pieces(count * size), messages(size);
  for_each(host, "kermes::pack_histograms", count * size, [&](std::int64_t at) {
    if (auto const owner = int(at % size); owner != ranks_.rank() && !strips_[owner].empty())
      pieces[at] = packed(histograms + at / size * bins_of_one, owner);
  });
  for (std::size_t at = 0; at < pieces.size(); ++at) messages[at % size] += pieces[at];
  messages = Access::transport(ranks_)->exchange(messages);

  std::vector<std::vector<char const*>> received(count);
  for (std::string const& message : messages)
    for (std::size_t at = 0, histogram = 0; at < message.size(); at += word_at(&message[at]))
      received[histogram++].push_back(&message[at]);
  for_each(host, "kermes::add_histograms", count, [&](std::int64_t histogram) {
    for (char const* const piece : received[histogram]) add(piece, histograms + histogram * bins_of_one);
  });
}

}  // namespace kermes::detail
