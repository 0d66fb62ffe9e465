#include "hdf5/model_group.hpp"

#include "hdf5/model_archives.hpp"
#include "hdf5/model_layout.hpp"

namespace kermes::detail {
namespace {

constexpr std::int32_t format_version = 2;
constexpr char const* hash_attribute = "content_hash";

/// An archive that only notes the names, with those of every optional part.
struct Listing {
  ModelNames& names;

  template <class T>
  void attribute(std::string const& name, T const& /*value*/) const {
    names.attributes.insert(name);
  }

  template <class... Rest>
  void column(std::string const& path, Rest const&... /*rows*/) const {
    names.objects.insert({path, path.substr(0, path.find('/'))});
  }

  template <class Items>
  auto rows(std::string const& /*path*/, Items& items) const {
    return pointers_to(items);
  }

  template <class Row, class Member>
  auto children(std::string const& count_path, std::string const& /*path*/, std::vector<Row*> const& rows,
                Member member) const {
    column(count_path);
    return pointers_to_children(rows, member);
  }

  static bool has(std::string const& /*path*/, bool /*needed*/) { return true; }

  void entries(std::string const& table, TextMap const& /*map*/) const {
    column(table + "/name");
    column(table + "/value");
  }

  std::vector<Feature const*> described(FeatureList const& /*features*/) const {
    attribute("feature_count", 0);
    column("features/index");
    return {};
  }
};

void check_version(h5::ColumnReader const& file) {
  if (!file.has_attribute(version_attribute))
    fail("it is HDF5, but not a Kermes model: the group has no attribute ", version_attribute,
         ". A model inside a larger file is named as FILE.h5:/group");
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

}  // namespace

void write_model(Model const& model, hid_t group) {
  WriteArchive const archive{h5::ColumnWriter(group)};
  archive.attribute(version_attribute, format_version);
  archive.attribute(hash_attribute, content_hash(model));
  lay_out(archive, model);
}

Model read_model(hid_t location, std::string const& group) {
  h5::ColumnReader const file(location, group);
  check_version(file);
  Model model;
  ReadArchive const archive{file};
  lay_out(archive, model);
  check_hash(file, model);
  validate(model);
  return model;
}

ModelNames const& model_names() {
  static ModelNames const names = [] {
    ModelNames found{{version_attribute, hash_attribute}, {}};
    Listing const archive{found};
    Model const blank;
    lay_out(archive, blank);
    return found;
  }();
  return names;
}

}  // namespace kermes::detail
