#pragma once

#include <functional>
#include <kermes/limits.hpp>
#include <kermes/model.hpp>
#include <numeric>

#include "hdf5/columns.hpp"

// The archives of model_layout.hpp that write and read a group.
namespace kermes::detail {

/// Flags and enumerators are stored as bytes.
template <class T>
auto stored(T const& value) {
  return std::conditional_t < std::is_enum_v<T> || std::is_same_v<T, bool>, std::uint8_t, T > (value);
}
inline double stored(std::optional<double> value) { return value.value_or(0); }

template <class T>
using Stored = decltype(stored(std::declval<T>()));

using TextMap = std::map<std::string, std::string>;

template <class Row, class Member>
using MemberOf = std::remove_reference_t<std::invoke_result_t<Member, Row&>>;

template <class Items>
using PointerInto = decltype(std::declval<Items&>().data());

template <class Items>
std::vector<PointerInto<Items>> pointers_to(Items& items) {
  std::vector<PointerInto<Items>> pointers;
  pointers.reserve(items.size());
  for (auto& item : items) pointers.push_back(&item);
  return pointers;
}

template <class Row, class Member>
auto pointers_to_children(std::vector<Row*> const& rows, Member member) {
  std::vector<PointerInto<MemberOf<Row, Member>>> pointers;
  for (Row* row : rows)
    for (auto& item : std::invoke(member, *row)) pointers.push_back(&item);
  return pointers;
}

struct WriteArchive {
  h5::ColumnWriter file;

  template <class T>
  void attribute(std::string const& name, T const& value) const {
    file.attribute(name, stored(value));
  }

  template <class Row, class Member>
  void column(std::string const& path, std::vector<Row*> const& rows, Member member) const {
    using Value = Stored<std::decay_t<MemberOf<Row, Member>>>;
    std::vector<Value> values(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) values[i] = stored(std::invoke(member, *rows[i]));
    file.column(path, values);
  }

  template <class Items>
  auto rows(std::string const& /*path*/, Items& items) const {
    return pointers_to(items);
  }

  template <class Row, class Member>
  auto children(std::string const& count_path, std::string const& /*path*/, std::vector<Row*> const& rows,
                Member member) const {
    column(count_path, rows, [&](Row& row) { return std::int64_t(std::invoke(member, row).size()); });
    return pointers_to_children(rows, member);
  }

  static bool has(std::string const& /*path*/, bool needed) { return needed; }

  void entries(std::string const& table, TextMap const& map) const {
    std::vector<std::string> names, values;
    for (auto const& [name, value] : map) {
      names.push_back(name);
      values.push_back(value);
    }
    file.column(table + "/name", names);
    file.column(table + "/value", values);
  }

  std::vector<Feature const*> described(FeatureList const& features) const {
    constexpr std::size_t max_blank_rows = 1024;
    std::vector<Feature const*> rows;
    std::vector<std::int32_t> indices;
    for (auto const& [index, feature] : features.stored()) {
      if (feature.is_blank()) continue;
      rows.push_back(&feature);
      indices.push_back(std::int32_t(index));
    }
    if (features.size() - rows.size() > max_blank_rows) {
      file.attribute("feature_count", std::int32_t(features.size()));
      file.column("features/index", indices);
      return rows;
    }
    rows.clear();
    for (Feature const& feature : features) rows.push_back(&feature);
    return rows;
  }
};

struct ReadArchive {
  h5::ColumnReader const& file;

  template <class T>
  void attribute(std::string const& name, T& value) const {
    Stored<T> found = {};
    file.attribute(name, found);
    value = T(found);
  }

  template <class Row, class Member>
  void column(std::string const& path, std::vector<Row*> const& rows, Member member) const {
    using Value = MemberOf<Row, Member>;
    std::vector<Stored<Value>> values(rows.size());
    file.column(path, values);
    for (std::size_t i = 0; i < rows.size(); ++i) std::invoke(member, *rows[i]) = Value(std::move(values[i]));
  }

  template <class Items>
  auto rows(std::string const& path, Items& items) const {
    items.resize(file.length(path));
    return pointers_to(items);
  }

  template <class Row, class Member>
  auto children(std::string const& count_path, std::string const& path, std::vector<Row*> const& rows,
                Member member) const {
    std::vector<std::uint64_t> counts(rows.size());
    file.column(count_path, counts);
    std::size_t unclaimed = file.length(path);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (counts[i] > unclaimed) fail(count_path, " declares more values than ", path, " has");
      unclaimed -= counts[i];
      std::invoke(member, *rows[i]).resize(counts[i]);
    }
    return pointers_to_children(rows, member);
  }

  bool has(std::string const& path, bool /*needed*/) const { return file.has(path); }

  void entries(std::string const& table, TextMap& map) const {
    std::vector<std::string> names(file.length(table + "/name")), values(names.size());
    file.column(table + "/name", names);
    file.column(table + "/value", values);
    for (std::size_t i = 0; i < names.size(); ++i) map.emplace(names[i], values[i]);
  }

  std::vector<Feature*> described(FeatureList& features) const {
    std::vector<std::int32_t> indices(file.length("features/scale"));
    auto count = std::int32_t(std::min<std::size_t>(indices.size(), INT32_MAX));
    std::iota(indices.begin(), indices.begin() + count, 0);
    if (file.has_attribute("feature_count")) {
      file.attribute("feature_count", count);
      file.column("features/index", indices);
    }
    if (count < 0 || count > limits::features) fail("it has ", count, " features, but the limit is ", limits::features);
    features.resize(count);
    std::vector<Feature*> rows;
    for (std::size_t i = 0; i < indices.size(); ++i) {
      if (indices[i] <= (i ? indices[i - 1] : -1) || indices[i] >= count)
        fail("features/index does not ascend within the ", count, " features");
      rows.push_back(&features[indices[i]]);
    }
    return rows;
  }
};

}  // namespace kermes::detail
