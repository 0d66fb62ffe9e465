#pragma once

#include <cstdint>
#include <functional>
#include <kermes/error.hpp>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

// What HDF5 and NetCDF have in common: a group of named arrays with attributes.
namespace kermes::detail {

using Shape = std::vector<std::int64_t>;

inline std::int64_t size_of(Shape const& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t(1), std::multiplies<>());
}

struct Box {
  Shape start, count;
};

/// How a number is stored.
struct NumberType {
  enum Kind { signed_integer, unsigned_integer, floating } kind = floating;
  int bits = 64;

  bool is_float32() const { return kind == floating && bits <= 32; }
};

/// One number of each element. A plain variable has one, with no name.
struct Member {
  std::string name;
  NumberType type;
};

struct Attribute {
  std::vector<double> numbers;
  NumberType type;
  std::string text;
};

/// The attributes that Kermes reads.
constexpr char const* attribute_names[] = {"_FillValue", "missing_value", "valid_min",  "valid_max", "valid_range",
                                           "_Unsigned",  "scale_factor",  "add_offset", "units",     "bounds"};

struct Variable {
  std::string name;
  Shape shape;
  std::vector<std::string> dimensions;     // empty, or a name for each axis
  std::vector<Member> members;             // none if it holds no numbers
  std::vector<std::string> other_members;  // of a compound: those that are no numbers
  std::map<std::string, Attribute> attributes;

  std::int64_t size() const { return size_of(shape); }
  bool is_plain() const { return members.size() == 1 && members[0].name.empty(); }
  std::string text_of(std::string const& attribute) const {
    auto const found = attributes.find(attribute);
    return found == attributes.end() ? "" : found->second.text;
  }

  /// For messages: "x (100 by 3)".
  std::string title() const {
    std::string extents;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      extents += text(axis > 0 ? " by " : "", dimensions.empty() ? "" : dimensions[axis] + " ", shape[axis]);
    return text(name, " (", shape.empty() ? "a scalar" : extents, ")");
  }
};

/// One group of a file.
class ArrayFile {
 public:
  virtual ~ArrayFile() = default;

  /// Then unwritten values hold NetCDF's default fill value.
  virtual bool is_netcdf() const = 0;
  /// The group's own variables, with those that cannot be opened, in the order of their bytes.
  virtual std::vector<std::string> names() const = 0;
  /// Also for a path through groups. Throws if it is there but cannot be opened.
  virtual std::optional<Variable> find(std::string const& name) const = 0;
  /// The members of each element of the box, as they are stored.
  virtual void read(Variable const& variable, Box const& box, double* to) = 0;
  virtual void read(Variable const& variable, Box const& box, std::int64_t* to) = 0;
};

/// Large enough that reading piece by piece unpacks each compressed chunk once.
struct ChunkCache {
  static constexpr std::size_t slots = 12421;
  static constexpr std::size_t bytes = 128 << 20;
};

constexpr char const* missing_filter_advice =
    "set HDF5_PLUGIN_PATH to the folder of that filter's plugin, or write the file with gzip";

}  // namespace kermes::detail
