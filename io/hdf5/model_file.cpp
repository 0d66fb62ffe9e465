#include "hdf5/model_file.hpp"

#include <kermes/hdf5.hpp>

#include "hdf5/columns.hpp"
#include "hdf5/model_layout.hpp"

namespace kermes {
namespace detail {
namespace {

constexpr std::int32_t format_version = 1;
constexpr char const* version_attribute = "kermes_format";
constexpr char const* hash_attribute = "content_hash";

/// Flags and enumerators are stored as bytes.
template <class T>
using Stored = std::conditional_t<std::is_enum_v<T> || std::is_same_v<T, bool>, std::uint8_t, T>;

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

struct Writing {
  h5::ColumnWriter file;

  template <class T>
  void attribute(std::string const& name, T const& value) const {
    file.attribute(name, Stored<T>(value));
  }

  template <class Row, class Member>
  void column(std::string const& path, std::vector<Row*> const& rows, Member member) const {
    using Value = Stored<std::decay_t<MemberOf<Row, Member>>>;
    std::vector<Value> values(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) values[i] = Value(std::invoke(member, *rows[i]));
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
};

struct Reading {
  h5::ColumnReader const& file;

  template <class T>
  void attribute(std::string const& name, T& value) const {
    Stored<T> stored = {};
    file.attribute(name, stored);
    value = T(stored);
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
};

void write_model(Model const& model, hid_t group) {
  Writing const archive{h5::ColumnWriter(group)};
  archive.attribute(version_attribute, format_version);
  archive.attribute(hash_attribute, content_hash(model));
  Settings settings(model.parameters.begin(), model.parameters.end());
  lay_out(archive, model, settings);
  if (!model.validity.ranges.empty()) lay_out_validity(archive, model.validity);
}

void check_version(h5::ColumnReader const& file) {
  if (!file.has_attribute(version_attribute))
    fail("it is HDF5, but not a Kermes model: the group has no attribute ", version_attribute);
  std::int32_t version = 0;
  file.attribute(version_attribute, version);
  if (version < 1 || version > format_version)
    fail("it has model format ", version, ", but this Kermes reads formats up to ", format_version,
         "; use a newer Kermes");
}

void check_hash(h5::ColumnReader const& file, Model const& model) {
  if (!file.has_attribute(hash_attribute)) return;
  std::uint64_t hash = 0;
  file.attribute(hash_attribute, hash);
  if (hash != content_hash(model))
    fail("it is damaged: its checksum does not match. If it was edited on purpose, delete the attribute ",
         hash_attribute);
}

Model read_model(hid_t location, std::string const& group) {
  h5::ColumnReader const file(location, group);
  check_version(file);
  Model model;
  Settings settings;
  Reading const archive{file};
  lay_out(archive, model, settings);
  if (file.has("validity")) lay_out_validity(archive, model.validity);
  model.parameters.insert(settings.begin(), settings.end());
  check_hash(file, model);
  validate(model);
  return model;
}

/// The group gets its name only once it is whole.
void replace_model(Model const& model, hid_t location, std::string const& name) {
  bool const exists = H5Lexists(location, name.c_str(), H5P_DEFAULT) > 0;
  if (exists && !h5::ColumnReader(location, name).has_attribute(version_attribute))
    fail("it exists and is not a Kermes model; choose another name");
  std::string const action = "create it";
  h5::Handle const group(H5Gcreate_anon(location, h5::timeless(H5P_GROUP_CREATE), H5P_DEFAULT), action);
  write_model(model, group);
  h5::Handle const linking(H5Pcreate(H5P_LINK_CREATE), action);
  h5::check(H5Pset_create_intermediate_group(linking, 1), action);
  if (exists) h5::check(H5Ldelete(location, name.c_str(), H5P_DEFAULT), "remove the earlier model");
  h5::check(H5Olink(group, location, name.c_str(), linking, H5P_DEFAULT), action);
  h5::check(H5Fflush(location, H5F_SCOPE_LOCAL), "flush the file");
}

}  // namespace

std::string hdf5_image(Model const& model) {
  return h5::file_image([&](hid_t file) { write_model(model, file); });
}

Model read_hdf5(std::string const& path, std::string const& group) {
  h5::Session const session;
  return read_model(h5::open_file(path), group);
}

}  // namespace detail

void save(Model const& model, hid_t location, std::string const& name) try {
  validate(model);
  detail::h5::Session const session;
  detail::replace_model(model, location, name);
} catch (Error const& error) {
  detail::fail("cannot save the model as HDF5 group ", name, ": ", error.what());
}

Model load(hid_t location, std::string const& name) try {
  detail::h5::Session const session;
  return detail::read_model(location, name);
} catch (Error const& error) {
  detail::fail("cannot load a model from HDF5 group ", name, ": ", error.what());
}

}  // namespace kermes
