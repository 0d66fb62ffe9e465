#pragma once

#include <set>

#include "arrays/array_file.hpp"

namespace kermes::detail {

/// A variable that a name points into.
struct Owner {
  Variable const* variable = nullptr;
  std::int64_t component = -1;  // for a name such as Y.3
  bool is_part = false;         // a component or a member
};

/// The variables of a group, and those of other groups that were asked for.
class Catalogue {
 public:
  explicit Catalogue(ArrayFile& file);

  /// Those of the group itself that could be opened.
  std::vector<Variable const*> const& own() const { return own_; }
  /// Why each of the others could not.
  std::map<std::string, std::string> const& failures() const { return failures_; }

  /// Null if there is none. Throws if it cannot be opened.
  Variable const* find(std::string const& name);
  /// Throws if there is none.
  Variable const& get(std::string const& name);
  /// Also for a component or a member.
  Owner owner(std::string const& name);

  /// It gives the positions along one axis: it has its dimension's name or, where there are none, rises or falls.
  bool is_coordinate(Variable const& variable);
  /// It holds the borders of a coordinate's cells.
  bool is_bounds(Variable const& variable) const { return bounds_.count(variable.name) > 0; }

 private:
  ArrayFile& file_;
  std::map<std::string, Variable> variables_;
  std::vector<Variable const*> own_;
  std::map<std::string, std::string> failures_;
  std::set<std::string> bounds_;
};

}  // namespace kermes::detail
