#pragma once

#include <kermes/detail/access.hpp>
#include <kermes/detail/surrogate/validity_tables.hpp>

namespace kermes {

/// Tells, inside a kernel, whether a row resembles a model's training rows. It is trivially copyable and points into
/// a Domain. A row is as for a Predictor. A default one accepts nothing.
class ValidityCheck {
 public:
  ValidityCheck() = default;

  /// A score of s means that, in some view of up to three features, only a share 2^-s of the training rows lay in
  /// places as thinly populated as this row's. It is infinite where none lay.
  template <class Row>
  KOKKOS_INLINE_FUNCTION float score(Row const& row) const {
    int const rarity = tables_.rarity(row);
    return rarity == detail::unseen_rarity ? detail::infinity() : float(rarity) / 8;
  }

  /// The highest score that `accepts` allows.
  KOKKOS_FUNCTION float threshold() const { return float(tables_.threshold) / 8; }

  /// Whether the row's score is at most the threshold.
  template <class Row>
  KOKKOS_INLINE_FUNCTION bool accepts(Row const& row) const {
    return tables_.rarity(row) <= tables_.threshold;
  }

 private:
  friend struct detail::Access;
  explicit ValidityCheck(detail::ValidityTables const& tables) : tables_(tables) {}

  detail::ValidityTables tables_;
};

}  // namespace kermes
