#pragma once

#include "table/names.hpp"

// Categorical features, in what all formats share.
namespace kermes::detail {

/// The code of each of this rank's distinct names in a column. Unless the request knows the feature, it takes the names
/// of all ranks as its categories, which may then be too many. It is collective.
std::vector<double> codes_of(std::vector<std::string> const& names, Feature& feature, std::string const& column,
                             TableRequest const& request, std::vector<std::string>& warnings);

[[noreturn]] void fail_for_many_categories(std::string const& column);

/// For formats that hold only numbers: turns those that name a category into its code. It is collective.
void encode_categories(DataTable& table, TableRequest const& request);

/// Adds a warning if the model lacks some of the names.
void warn_of_unknown(std::vector<std::string>& warnings, std::string const& column,
                     std::vector<std::string> const& names, NameCodes const& known);

/// With columns split, each rank has found the categories of its own features only. It is collective.
void share_categories(DataTable& table, TableRequest const& request);

}  // namespace kermes::detail
