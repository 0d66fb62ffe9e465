#include <algorithm>
#include <cstring>
#include <kermes/model.hpp>
#include <type_traits>

#include "model/float32.hpp"

// Model files store the hash of these bytes, so the order of the members is part of the file format.
namespace kermes {
namespace {

template <class Part, class Kind>
constexpr bool is = std::is_same_v<std::remove_const_t<Part>, Kind>;

/// The members of format 1, whose hashes these keep. `Archive::later` takes those that came after it.
template <class Archive, class Part>
void pass_members(Archive& archive, Part& part) {
  if constexpr (is<Part, Field>) {
    archive(part.name, part.unit, part.note, part.scaling);
  } else if constexpr (is<Part, Scaling>) {
    archive(part.transform, part.offset, part.scale);
  } else if constexpr (is<Part, Feature>) {
    archive(part.name, part.unit, part.note, part.scaling, part.categorical, part.categories, part.zero_is_missing);
    archive.later("is_double", part.is_double);
  } else if constexpr (is<Part, Node>) {
    archive(part.feature, part.left, part.category_set);
    archive.widened(part.threshold);
    archive(part.missing_goes_left, part.gain, part.cover);
  } else if constexpr (is<Part, LinearLeaf>) {
    archive(part.features, part.coefficients);
  } else if constexpr (is<Part, Tree>) {
    archive(part.output, part.width, part.nodes, part.leaf_values, part.category_sets, part.linear_leaves);
    archive.later("leaf_ids", part.leaf_ids);
  } else if constexpr (is<Part, SmoothInput>) {
    archive(part.feature, part.min, part.max, part.category_ranks);
  } else if constexpr (is<Part, SmoothTerm>) {
    archive(part.parent, part.input);
  } else if constexpr (is<Part, SmoothNode>) {
    archive(part.input, part.left, part.threshold, part.half_width);
  } else if constexpr (is<Part, SmoothLeaf>) {
    archive(part.centers, part.radii, part.coefficients, part.errors, part.guards, part.inflation, part.rows);
  } else if constexpr (is<Part, SmoothTree>) {
    archive(part.terms, part.nodes, part.leaves, part.rms_errors, part.max_errors);
  } else if constexpr (is<Part, SmoothModel>) {
    archive(part.inputs, part.label_mins, part.label_maxes, part.trees);
  } else if constexpr (is<Part, Tolerance>) {
    archive(part.absolute, part.relative, part.min, part.max);
  } else if constexpr (is<Part, SurrogateCounts>) {
    archive(part.hits, part.fallbacks, part.audits, part.failed_audits, part.worst_audit, part.is_full);
  } else if constexpr (is<Part, LeafRecord>) {
    archive(part.offers, part.has_failed);
  } else if constexpr (is<Part, SurrogateState>) {
    archive(part.tolerances, part.max_bytes, part.audit_share, part.leaf_degree, part.seed, part.counts, part.leaves,
            part.rows, part.offers, part.offer_ids);
  } else if constexpr (is<Part, Validity>) {
    archive(part.ranges, part.grids, part.rarities, part.threshold);
  } else {
    archive(part.features, part.outputs, part.intercepts, part.classes, part.objective, part.link, part.trees,
            part.round_ends, part.best_round, part.lightgbm_inputs, part.parameters, part.objective_state, part.note);
    archive.later("best_score", part.best_score);
    archive.later("missing_values", part.missing_values);
    archive.later("data_options", part.data_options);
    archive.later("averages_rounds", part.averages_rounds);
    archive.later("smooth", part.smooth);
    archive.later("surrogate", part.surrogate);
  }
}

template <class T>
using BitsOf =
    std::conditional_t<sizeof(T) == 1, std::uint8_t, std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;

template <class T>
bool is_absent(T const& part) {
  return part == T();
}
bool is_absent(SmoothModel const& part) { return part.inputs.empty(); }
bool is_absent(SurrogateState const& part) { return part.tolerances.empty(); }

using TextMap = std::map<std::string, std::string>;

/// Hands the bytes of its arguments to a sink: numbers little-endian, containers after their size.
/// For a hash it leaves out what a model of format 1 would not have, wherever this one has no more.
template <class Sink>
class Writer {
 public:
  Writer(Sink sink, bool for_hash) : sink_(sink), for_hash_(for_hash) {}

  template <class T>
  void later(std::string_view name, T const& part) {
    if (for_hash_ && is_absent(part)) return;
    if (for_hash_) write_items(name);
    write(part);
  }

  void widened(double value) { for_hash_&& detail::is_float32(value) ? write(float(value)) : write(value); }

  template <class... Parts>
  void operator()(Parts const&... parts) {
    (write(parts), ...);
  }

 private:
  template <class T>
  void write(T const& part) {
    if constexpr (std::is_class_v<T>) {
      pass_members(*this, part);
    } else {
      BitsOf<T> bits = 0;
      std::memcpy(&bits, &part, sizeof part);
      for (std::size_t byte = 0; byte < sizeof part; ++byte) sink_(std::uint8_t(bits >> (8 * byte)));
    }
  }

  template <class Items>
  void write_items(Items const& items) {
    write(std::uint64_t(items.size()));
    for (auto const& item : items) write(item);
  }

  template <class T>
  void write(std::vector<T> const& items) {
    write_items(items);
  }
  template <class T>
  void write(std::optional<T> const& value) {
    (*this)(value.has_value(), value.value_or(T()));
  }
  void write(FeatureList const& features) {
    if (for_hash_) return write_items(features);
    auto const& stored = features.stored();
    auto const is_described = [](auto const& entry) { return !entry.second.is_blank(); };
    (*this)(std::uint64_t(features.size()), std::uint64_t(std::count_if(stored.begin(), stored.end(), is_described)));
    for (auto const& entry : stored)
      if (is_described(entry)) (*this)(std::uint64_t(entry.first), entry.second);
  }
  void write(std::string const& text) { write_items(text); }
  void write(TextMap const& entries) { write_items(entries); }
  void write(TextMap::value_type const& entry) { (*this)(entry.first, entry.second); }

  Sink sink_;
  bool for_hash_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class... Parts>
  void operator()(Parts&... parts) {
    (read(parts), ...);
  }

  template <class T>
  void later(std::string_view /*name*/, T& part) {
    read(part);
  }
  void widened(double& value) { read(value); }

  void finish() const { require(rest_.empty()); }

 private:
  static void require(bool holds) {
    if (!holds) detail::fail("these bytes are not a whole model from to_bytes of this Kermes version");
  }

  template <class T>
  void read(T& part) {
    if constexpr (std::is_class_v<T>) {
      pass_members(*this, part);
    } else {
      require(rest_.size() >= sizeof part);
      BitsOf<T> bits = 0;
      for (std::size_t byte = 0; byte < sizeof part; ++byte) bits |= BitsOf<T>(std::uint8_t(rest_[byte])) << (8 * byte);
      require(!std::is_same_v<T, bool> || bits <= 1);
      std::memcpy(&part, &bits, sizeof part);
      rest_.remove_prefix(sizeof part);
    }
  }

  /// Grows with what is really there, whatever size the bytes declare.
  template <class Items>
  void read_items(Items& items) {
    std::uint64_t size = 0;
    read(size);
    for (; size > 0; --size) {
      items.push_back({});
      read(items.back());
    }
  }

  template <class T>
  void read(std::vector<T>& items) {
    read_items(items);
  }
  template <class T>
  void read(std::optional<T>& value) {
    bool is_set = false;
    (*this)(is_set, value.emplace());
    if (!is_set) value.reset();
  }
  void read(FeatureList& features) {
    std::uint64_t size = 0, described = 0;
    (*this)(size, described);
    features.resize(size);
    for (std::uint64_t index = 0; described > 0; --described) {
      read(index);
      require(index < size);
      read(features[index]);
    }
  }
  void read(std::string& text) { read_items(text); }
  void read(std::pair<std::string, std::string>& entry) { (*this)(entry.first, entry.second); }
  void read(TextMap& entries) {
    std::vector<std::pair<std::string, std::string>> items;
    read(items);
    entries.insert(items.begin(), items.end());
  }

  std::string_view rest_;
};

}  // namespace

std::uint64_t content_hash(Model const& model) {
  constexpr std::uint64_t fnv_offset = 0xcbf29ce484222325, fnv_prime = 0x100000001b3;
  std::uint64_t hash = fnv_offset;
  Writer write([&hash](std::uint8_t byte) { hash = (hash ^ byte) * fnv_prime; }, true);
  write(model);
  if (!model.validity.ranges.empty()) write(model.validity);
  return hash;
}

std::string to_bytes(Model const& model) {
  std::string bytes;
  Writer write([&bytes](std::uint8_t byte) { bytes.push_back(char(byte)); }, false);
  write(model, model.validity);
  return bytes;
}

Model from_bytes(std::string_view bytes) {
  Model model;
  Reader read(bytes);
  read(model, model.validity);
  read.finish();
  validate(model);
  return model;
}

}  // namespace kermes
