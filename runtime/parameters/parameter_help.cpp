// The parameter table as --help text and as a page of the manual.
#include "parameters/nearest_name.hpp"
#include "parameters/number_text.hpp"
#include "parameters/parameter_table.hpp"

namespace kermes::detail {
namespace {

std::string default_text(ParameterEntry const& entry) {
  std::string const value = value_text(entry, Parameters());
  return value == "[]" ? "" : value;
}

std::string as_code(std::vector<std::string> words) {
  for (std::string& word : words) word = text('`', word, '`');
  return listed(words);
}

std::string wrapped(std::string const& paragraph, std::string const& indent) {
  constexpr std::size_t width = 100;
  std::string lines;
  std::string line = indent;
  for (std::string const& word : split_list(paragraph, ' ')) {
    if (line.size() + word.size() >= width) lines += std::exchange(line, indent) + '\n';
    line += ' ' + word;
  }
  return lines + line + '\n';
}

std::string page_row(ParameterEntry const& entry) {
  std::string const aliases = entry.aliases.empty() ? "" : " (" + as_code(entry.aliases) + ")";
  std::string const value = default_text(entry);
  std::string const allowed = entry.allowed.words.empty() ? entry.allowed.text() : as_code(entry.allowed.words);
  return text("| `", entry.name, '`', aliases, " | ", value.empty() ? "unset" : as_code({value}), " | ", allowed, " | ",
              entry.meaning, " |\n");
}

std::string page_row(ForeignSetting const& setting) {
  std::string accepted = as_code(setting.accepted);
  if (accepted.empty()) accepted = "none";
  if (accepted == "`*`") accepted = "any";
  return text("| ", as_code(setting.names), " | ", accepted, " | ", setting.reason, " |\n");
}

}  // namespace

std::string parameters_help() {
  std::string help;
  for (auto const& group : parameter_table()) {
    help += text('\n', group.title, " parameters:\n");
    for (auto const& entry : group.entries) {
      std::string const allowed = entry.allowed.text();
      help +=
          text("  ", entry.name, '=', default_text(entry), allowed.empty() ? "" : "  (" + allowed + ")",
               entry.aliases.empty() ? "" : "  also " + listed(entry.aliases), '\n', wrapped(entry.meaning, "     "));
    }
  }
  return help;
}

std::string parameters_page() {
  std::string page = R"(# Parameters

<!-- Written by `kermes train --help-markdown` from runtime/parameters/parameter_table.cpp. -->

Names, defaults and meanings are those of XGBoost 3.4; other names for a parameter stand in brackets. Give them to
the command as `name=value`. In C++, assign the members of `kermes::Parameters` or call `set("name", "value")`.
A list has commas between its entries, and may stand in round or square brackets.

An unknown name, a value out of range and an unsupported combination are errors. A model records the values that
differ from their defaults, except those under Control, which do not shape the trees. When training goes on from
a model, these are the defaults, and what you `set` or assign wins. A member that you assign Kermes's own default looks
untouched, so use `set` for that, or start from `kermes::parameters_of(model)`.

Where `min_child_weight`, `gamma`, `alpha` or `lambda` keeps every tree of a model from learning, as with logistic
weights that sum to 1, training ends with an error that names it. Labels that are mere noise, fewer than 64 rows, and
rows with base margins may give a constant, unless their mean weight is below 0.5.
)";
  for (auto const& group : parameter_table()) {
    page += text("\n## ", group.title, "\n\n| Name | Default | Values | Meaning |\n|---|---|---|---|\n");
    for (auto const& entry : group.entries) page += page_row(entry);
  }
  page += "\n## Other settings of XGBoost\n\nThe accepted values do not change the model. Any other is refused.\n\n";
  page += "| Name | Accepted values | Note |\n|---|---|---|\n";
  for (auto const& setting : foreign_settings()) page += page_row(setting);
  return page;
}

}  // namespace kermes::detail
