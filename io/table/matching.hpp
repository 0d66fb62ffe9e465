#pragma once

#include "table/columns.hpp"

// Finds a model's features and outputs among a file's columns.
namespace kermes::detail {

bool has_named_features(Schema const* known);

/// The column of each feature. `remedy` says how to match columns of other names.
ColumnList features_by_name(Columns const& columns, Schema const& known,
                            char const* remedy = "list them in the model's order with --features");

/// Whether a list names all of the model's features. Then their order in it does not matter.
bool are_the_models_own(Columns const& columns, std::string const& list, Schema const& known);

/// Throws unless there are as many as expected, once blank columns at the end are dropped.
void match_feature_count(Columns const& columns, ColumnList& features, std::size_t expected);

/// Puts label columns in the order of the model's outputs, where they have its names.
void match_outputs(Columns const& columns, ColumnList& labels, Schema const& known);

/// What two spellings of a column's name share: LightGBM writes spaces as underscores, and keeps outer ones.
std::string loose_name(std::string name);

}  // namespace kermes::detail
