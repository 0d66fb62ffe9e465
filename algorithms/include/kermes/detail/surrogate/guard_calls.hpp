#pragma once

#include <kermes/detail/smooth/error_bound.hpp>
#include <kermes/detail/surrogate/sample_slots.hpp>
#include <kermes/tolerance.hpp>

// The two calls of a Guard. Its model has at most one tree, of numeric inputs and without bands, so a state meets one
// leaf. A call changes only sums and maxima that no call reads, so the order of the calls does not matter.
namespace kermes::detail {

/// One cache line of counts. Adjacent ids share one, so a host thread keeps it for a while and a warp adds once.
struct Tally {
  static constexpr int lines = 256, ids_per_line = 128;
  std::uint64_t hits, fallbacks, audits, failed_audits;
  std::uint64_t worst_audit;  // the bits of a double that is not negative
  std::uint64_t padding[3];
};

struct GuardTables {
  PackedSmooth model;
  Tolerance const* tolerances;
  SampleSlots offers;
  std::uint64_t audit_key;
  std::uint64_t audit_limit;  // of 2^32
  Tally* tallies;
  std::uint64_t* failures;  // for each leaf, whether it has failed an audit

  KOKKOS_FORCEINLINE_FUNCTION Tally& tally(std::uint64_t id) const {
    return tallies[id / Tally::ids_per_line % Tally::lines];
  }

  /// The state is a part of the identity, so a caller whose ids repeat from step to step loses nothing.
  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t identity(std::uint64_t id, double const* numbers, int count) {
    for (int j = 0; j < count; ++j) id = (id ^ id >> 32) * 0x9e3779b97f4a7c15 + bits_as<std::uint64_t>(numbers[j]);
    return id;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_audited(std::uint64_t identity) const {
    return mix(identity ^ audit_key) >> 32 < audit_limit;
  }
};

KOKKOS_FORCEINLINE_FUNCTION int leaf_at(PackedSmooth const& model, double const* x) {
  BandedSplit const* node = model.nodes + first_node(model, model.trees[0], x);
  while (node->input >= 0) node = model.nodes + node->left + (x[node->input] >= node->right_from);
  return node->left;
}

/// Writes the values and returns their leaf, or returns -1 if they may miss a tolerance.
template <class Lanes>
KOKKOS_FORCEINLINE_FUNCTION int trusted_leaf(PackedSmooth const& model, Tolerance const* tolerances, double const* raw,
                                             double* values) {
  double x[max_smooth_inputs];
  if (model.tree_count == 0 || !encode_inputs(model, raw, x)) return -1;
  int const leaf = leaf_at(model, x);
  double const* const errors = model.errors + std::int64_t(leaf) * model.output_count;
  if (!is_finite(errors[0])) return -1;
  PackedSmoothTree const& tree = model.trees[0];
  PackedLeaf const& packed = model.leaves[leaf];
  double terms[max_leaf_terms];
  ErrorFactors const factors = error_factors<Lanes>(model, tree, leaf, x, terms, packed.terms);
  if (factors.growth == 0) return -1;
  for (int k = 0; k < model.output_count; ++k) {
    double const* const coefficients = coefficients_of(model, tree, packed, k);
    double const margin = tree.plane_degree ? plane_value<Lanes>(packed.degree, coefficients, terms[1], terms[2])
                                            : sum_terms(coefficients, terms, packed.terms);
    PackedOutput const& output = model.outputs[k];
    double const value = values[k] = output.is_plain ? margin : output_value(output, margin);
    double const bound = bound_output(output, margin, value, factors.shape * factors.growth * errors[k]);
    // The tolerance is of the true value, which may be smaller by the bound.
    if (!is_finite(bound) || bound > tolerances[k].at(max(::fabs(value) - bound, 0.0)) || value < tolerances[k].min ||
        value > tolerances[k].max)
      return -1;
  }
  return leaf;
}

struct GuardedValues {
  GuardTables const& tables;
  std::uint64_t id;
  double const* raw;
  double* values;
  bool& is_hit;

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    if (tables.model.axis_count != 2) return run_with<Lanes>(tables.model);
    // Most equations of state have two inputs. With that count known, their loops unroll and stay in registers.
    PackedSmooth plane = tables.model;
    plane.input_count = plane.axis_count = 2;
    run_with<Lanes>(plane);
  }

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void run_with(PackedSmooth const& model) const {
    is_hit = trusted_leaf<Lanes>(model, tables.tolerances, raw, values) >= 0 &&
             !tables.is_audited(GuardTables::identity(id, raw, model.input_count));
    Kokkos::atomic_add(is_hit ? &tables.tally(id).hits : &tables.tally(id).fallbacks, std::uint64_t(1));
  }
};

/// A row that passes its audit is not kept, since its leaf has nothing to learn from it.
struct OfferedRow {
  GuardTables const& tables;
  std::uint64_t id;
  double const *raw, *labels;

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    std::uint64_t const identity = GuardTables::identity(id, raw, tables.model.input_count);
    if (tables.is_audited(identity) && passes_audit<Lanes>()) return;
    tables.offers.offer(GuardTables::identity(identity, labels, tables.model.output_count), raw, labels);
  }

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION bool passes_audit() const {
    double values[max_smooth_outputs], worst = 0;
    int const leaf = trusted_leaf<Lanes>(tables.model, tables.tolerances, raw, values);
    if (leaf < 0) return false;
    for (int k = 0; k < tables.model.output_count; ++k)
      worst = max(worst, is_finite(labels[k]) ? quiet_quotient(magnitude(values[k] - labels[k]),
                                                               max(tables.tolerances[k].at(labels[k]), 0x1p-1022))
                                              : double(infinity()));
    Tally& tally = tables.tally(id);
    Kokkos::atomic_add(&tally.audits, std::uint64_t(1));
    Kokkos::atomic_fetch_max(&tally.worst_audit, bits_as<std::uint64_t>(worst));
    if (worst <= 1) return true;
    Kokkos::atomic_add(&tally.failed_audits, std::uint64_t(1));
    Kokkos::atomic_fetch_max(tables.failures + leaf, std::uint64_t(1));
    return false;
  }
};

}  // namespace kermes::detail
