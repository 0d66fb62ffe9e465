#include <cstring>
#include <kermes/model.hpp>
#include <type_traits>

// Model files store the hash of these bytes, so the order of the members is part of the file format.
namespace kermes {
namespace {

template <class Part, class Kind>
constexpr bool is = std::is_same_v<std::remove_const_t<Part>, Kind>;

template <class Archive, class Part>
void pass_members(Archive& archive, Part& part) {
  if constexpr (is<Part, Field>) {
    archive(part.name, part.unit, part.note, part.scaling);
  } else if constexpr (is<Part, Scaling>) {
    archive(part.transform, part.offset, part.scale);
  } else if constexpr (is<Part, Feature>) {
    archive(part.name, part.unit, part.note, part.scaling, part.categorical, part.categories, part.zero_is_missing);
  } else if constexpr (is<Part, Node>) {
    archive(part.feature, part.left, part.category_set, part.threshold, part.missing_goes_left, part.gain, part.cover);
  } else if constexpr (is<Part, LinearLeaf>) {
    archive(part.features, part.coefficients);
  } else if constexpr (is<Part, Tree>) {
    archive(part.output, part.width, part.nodes, part.leaf_values, part.category_sets, part.linear_leaves);
  } else if constexpr (is<Part, Validity>) {
    archive(part.ranges, part.grids, part.rarities, part.threshold);
  } else {
    archive(part.features, part.outputs, part.intercepts, part.classes, part.objective, part.link, part.trees,
            part.round_ends, part.best_round, part.lightgbm_inputs, part.parameters, part.objective_state, part.note);
  }
}

template <class T>
using BitsOf =
    std::conditional_t<sizeof(T) == 1, std::uint8_t, std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;

using TextMap = std::map<std::string, std::string>;

/// Hands the bytes of its arguments to a sink: numbers little-endian, containers after their size.
template <class Sink>
class Writer {
 public:
  explicit Writer(Sink sink) : sink_(sink) {}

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
  void write(std::string const& text) { write_items(text); }
  void write(TextMap const& entries) { write_items(entries); }
  void write(TextMap::value_type const& entry) { (*this)(entry.first, entry.second); }

  Sink sink_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class... Parts>
  void operator()(Parts&... parts) {
    (read(parts), ...);
  }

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
  Writer write([&hash](std::uint8_t byte) { hash = (hash ^ byte) * fnv_prime; });
  write(model);
  if (!model.validity.ranges.empty()) write(model.validity);
  return hash;
}

std::string to_bytes(Model const& model) {
  std::string bytes;
  Writer write([&bytes](std::uint8_t byte) { bytes.push_back(char(byte)); });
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
