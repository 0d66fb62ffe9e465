#include "hdf5/numeric_dataset.hpp"

#include <kermes/limits.hpp>

#include "parameters/number_text.hpp"

namespace kermes::detail::h5 {
namespace {

std::optional<NumberType> number_type(hid_t type) {
  H5T_class_t const kind = H5Tget_class(type);
  if (kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM) return std::nullopt;
  auto const integer = H5Tget_sign(type) == H5T_SGN_NONE ? NumberType::unsigned_integer : NumberType::signed_integer;
  return NumberType{kind == H5T_FLOAT ? NumberType::floating : integer, int(8 * H5Tget_size(type))};
}

std::string joined(std::string const& outer, std::string const& inner) {
  return outer.empty() || inner.empty() ? outer + inner : outer + '.' + inner;
}

/// Lists the members of a type. Returns the type that holds just its numbers, each as a `number`, if it has any.
Handle numbers_in(hid_t type, hid_t number, std::string const& name, Variable& variable) {
  std::string const action = "examine the type of dataset " + variable.name;
  if (auto const plain = number_type(type)) {
    if (variable.members.size() >= limits::features) fail("dataset ", variable.name, " has too many members");
    variable.members.push_back({name, *plain});
    return {H5Tcopy(number), action};
  }
  if (H5Tget_class(type) == H5T_ARRAY) {
    std::vector<hsize_t> shape(check(H5Tget_array_ndims(type), action));
    check(H5Tget_array_dims2(type, shape.data()), action);
    Handle const element(H5Tget_super(type), action);
    Handle numbers;
    for (std::int64_t i = 0; i < size_of({shape.begin(), shape.end()}) && (i == 0 || numbers >= 0); ++i)
      numbers = numbers_in(element, number, joined(name, std::to_string(i)), variable);
    return numbers < 0 ? Handle() : Handle(H5Tarray_create2(numbers, shape.size(), shape.data()), action);
  }
  if (H5Tget_class(type) != H5T_COMPOUND) {
    if (!name.empty()) variable.other_members.push_back(name);
    return {};
  }
  Handle compound;
  std::size_t size = 0;
  for (int i = 0; i < H5Tget_nmembers(type); ++i) {
    char* const stored_name = H5Tget_member_name(type, i);
    std::string const member = stored_name ? stored_name : "";
    H5free_memory(stored_name);
    Handle const numbers =
        numbers_in(Handle(H5Tget_member_type(type, i), action), number, joined(name, member), variable);
    if (numbers < 0) continue;
    if (size == 0) compound = Handle(H5Tcreate(H5T_COMPOUND, 1), action);
    check(H5Tset_size(compound, size + H5Tget_size(numbers)), action);
    check(H5Tinsert(compound, member.c_str(), size, numbers), action);
    size += H5Tget_size(numbers);
  }
  return compound;
}

/// The names of the dimension scales, if each axis has one.
std::vector<std::string> dimensions_of(hid_t dataset, Variable const& variable) {
  auto const last_part = [](std::string const& path) { return path.substr(path.rfind('/') + 1); };
  if (variable.shape.size() == 1 && attribute_of(dataset, "CLASS").value_or(Attribute()).text == "DIMENSION_SCALE")
    return {last_part(variable.name)};
  if (H5Aexists(dataset, "DIMENSION_LIST") <= 0) return {};
  std::string const action = "read the dimensions of dataset " + variable.name;
  Handle const list(H5Aopen(dataset, "DIMENSION_LIST", H5P_DEFAULT), action);
  std::vector<hvl_t> scales(variable.shape.size());
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(list), action)) != hssize_t(scales.size()) ||
      H5Aread(list, Handle(H5Tvlen_create(H5T_STD_REF_OBJ), action), scales.data()) < 0)
    return {};
  std::vector<std::string> names;
  for (hvl_t const& scale : scales) {
    std::string path(1024, '\0');
    if (scale.len > 0 && H5Rget_name(dataset, H5R_OBJECT, scale.p, path.data(), path.size()) > 0)
      names.push_back(last_part(path.erase(path.find('\0'))));
    H5free_memory(scale.p);
  }
  return names.size() == scales.size() ? names : std::vector<std::string>();
}

/// HDF5's own reason for a filter that it lacks is only that it found no folder of plugins.
void require_filters(hid_t dataset, std::string const& name) {
  Handle const creation(H5Dget_create_plist(dataset), "examine dataset " + name);
  for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
    char title[40] = "";
    std::size_t no_values = 0;
    unsigned flags = 0;
    H5Z_filter_t const filter = H5Pget_filter2(creation, i, &flags, &no_values, nullptr, sizeof title, title, nullptr);
    if (H5Zfilter_avail(filter) <= 0)
      fail("dataset ", name, " is compressed with filter ", filter, title[0] == 0 ? "" : text(" (", title, ")"),
           ", which this HDF5 lacks; ", missing_filter_advice);
  }
}

}  // namespace

std::optional<Attribute> attribute_of(hid_t object, char const* name) {
  if (H5Aexists(object, name) <= 0) return std::nullopt;
  std::string const action = text("read the attribute ", name);
  Handle const stored(H5Aopen(object, name, H5P_DEFAULT), action);
  Handle const type(H5Aget_type(stored), action);
  auto const count = std::size_t(check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(stored), action)), action));
  Attribute attribute;
  if (count == 0) return attribute;
  if (auto const number = number_type(type)) {
    attribute.type = *number;
    attribute.numbers.resize(count);
    check(H5Aread(stored, H5T_NATIVE_DOUBLE, attribute.numbers.data()), action);
  } else if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> texts(count);
    check(H5Aread(stored, type, texts.data()), action);
    if (texts[0]) attribute.text = texts[0];
    for (char* const piece : texts) H5free_memory(piece);
  } else if (H5Tget_class(type) == H5T_STRING) {
    attribute.text.resize(count * H5Tget_size(type));
    check(H5Aread(stored, type, attribute.text.data()), action);
  }
  attribute.text = std::string(trimmed(attribute.text.c_str()));
  return attribute;
}

Variable describe_dataset(hid_t dataset, std::string const& name) {
  std::string const action = "examine dataset " + name;
  Variable variable;
  variable.name = name;
  Handle const space(H5Dget_space(dataset), action);
  std::vector<hsize_t> shape(check(H5Sget_simple_extent_ndims(space), action));
  check(H5Sget_simple_extent_dims(space, shape.data(), nullptr), action);
  variable.shape.assign(shape.begin(), shape.end());
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return variable;
  numbers_in(Handle(H5Dget_type(dataset), action), H5T_NATIVE_DOUBLE, "", variable);
  variable.dimensions = dimensions_of(dataset, variable);
  for (char const* const attribute : attribute_names)
    if (auto value = attribute_of(dataset, attribute)) variable.attributes[attribute] = std::move(*value);
  return variable;
}

void read_box(hid_t dataset, std::string const& name, Box const& box, hid_t number, void* to) {
  std::string const action = "read dataset " + name;
  std::vector<hsize_t> const start(box.start.begin(), box.start.end());
  std::vector<hsize_t> const count(box.count.begin(), box.count.end());
  Handle const space(H5Dget_space(dataset), action);
  if (!count.empty())
    check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr), action);
  Handle const memory(
      count.empty() ? H5Screate(H5S_SCALAR) : H5Screate_simple(int(count.size()), count.data(), nullptr), action);
  Variable unused;
  Handle const type = numbers_in(Handle(H5Dget_type(dataset), action), number, "", unused);
  try {
    check(H5Dread(dataset, type, memory, space, H5P_DEFAULT, to), action);
  } catch (Error const&) {
    require_filters(dataset, name);
    throw;
  }
}

}  // namespace kermes::detail::h5
