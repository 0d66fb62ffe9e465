#include "c/fields.hpp"

namespace kermes::detail {

std::vector<Field> fields_from(kermes_field const* fields, std::int64_t count) {
  std::vector<Field> made;
  for (std::int64_t at = 0; fields && at < count; ++at) {
    kermes_field const& field = understood(fields[at], "a kermes_field");
    if (unsigned(field.transform) > KERMES_ASINH)
      fail("field ", at, " has transform ", int(field.transform), ", which is no kermes_transform");
    auto const text_of = [](char const* words) { return words ? words : ""; };
    made.push_back({text_of(field.name),
                    text_of(field.unit),
                    text_of(field.note),
                    {Transform(field.transform), field.offset, field.scale == 0 ? 1 : field.scale}});
  }
  return made;
}

kermes_field c_field(Field const& field) {
  return {field.name.c_str(),
          field.unit.c_str(),
          field.note.c_str(),
          kermes_transform(field.scaling.transform),
          field.scaling.offset,
          field.scaling.scale,
          {}};
}

}  // namespace kermes::detail
