#include "training/smooth/count_copies.hpp"

#include <cstring>

#include "collectives/transport.hpp"

namespace kermes::detail {
namespace {

std::vector<std::int64_t> count_here(std::vector<std::uint64_t> const& hashes) {
  std::size_t slots = 2;
  while (slots < 2 * hashes.size()) slots *= 2;
  std::vector<std::int64_t> firsts(slots, -1), copies(hashes.size());
  for (std::size_t at = 0; at < hashes.size(); ++at) {
    std::size_t slot = hashes[at] & (slots - 1);
    while (firsts[slot] >= 0 && hashes[firsts[slot]] != hashes[at]) slot = (slot + 1) & (slots - 1);
    if (firsts[slot] < 0) firsts[slot] = std::int64_t(at);
    ++copies[firsts[slot]];
  }
  return copies;
}

template <class T>
void append(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<char const*>(&value), sizeof value);
}

template <class T>
T entry(std::string const& bytes, std::size_t at) {
  T value;
  std::memcpy(&value, bytes.data() + at * sizeof value, sizeof value);
  return value;
}

}  // namespace

std::vector<std::int64_t> count_copies(Communicator const& ranks, std::vector<std::uint64_t> const& hashes) {
  Transport* const transport = Access::transport(ranks);
  if (!transport) return count_here(hashes);
  auto const owner = [&](std::uint64_t hash) { return (hash >> 32) % ranks.size(); };
  std::vector<std::string> questions(ranks.size()), answers(ranks.size());
  for (std::uint64_t const hash : hashes) append(questions[owner(hash)], hash);
  questions = transport->exchange(questions);

  std::vector<std::uint64_t> owned;
  for (std::string const& asked : questions)
    for (std::size_t at = 0; at < asked.size() / 8; ++at) owned.push_back(entry<std::uint64_t>(asked, at));
  std::vector<std::int64_t> const counted = count_here(owned);
  for (std::size_t rank = 0, next = 0; rank < questions.size(); ++rank)
    while (answers[rank].size() < questions[rank].size()) append(answers[rank], counted[next++]);
  answers = transport->exchange(answers);

  std::vector<std::int64_t> copies;
  std::vector<std::size_t> read(ranks.size());
  copies.reserve(hashes.size());
  for (std::uint64_t const hash : hashes)
    copies.push_back(entry<std::int64_t>(answers[owner(hash)], read[owner(hash)]++));
  return copies;
}

}  // namespace kermes::detail
