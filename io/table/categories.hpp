#pragma once

#include "table/names.hpp"

// Categorical features, in what all formats share.
namespace kermes::detail {

/// For formats that hold only numbers: turns those that name a category into its code. It is collective.
void encode_categories(DataTable& table, TableRequest const& request);

/// Adds a warning if the model lacks some of the names.
void warn_of_unknown(DataTable& table, std::string const& column, std::vector<std::string> const& names,
                     NameCodes const& known);

/// With columns split, each rank has found the categories of its own features only. It is collective.
void share_categories(DataTable& table, TableRequest const& request);

}  // namespace kermes::detail
