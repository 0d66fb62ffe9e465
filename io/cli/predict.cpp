#include <algorithm>
#include <kermes/io.hpp>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/report.hpp"
#include "number_text.hpp"
#include "table/agreement.hpp"

namespace kermes::cli {
namespace {

using detail::Block;
using detail::Span;

constexpr std::int64_t values_per_piece = 1 << 20;

/// Turns predictions into lines.
class Formatter {
 public:
  Formatter(Block const& values, Model const& model, std::string const& kind)
      : values_(values), whole_numbers_(kind == "leaf") {
    if (kind == "value" && (model.link == Link::argmax || model.link == Link::step))
      for (std::string const& name : model.classes) class_cells_.push_back(csv_cell(name));
  }

  std::string lines(Span rows) const {
    std::string text;
    for (std::int64_t row = rows.begin; row < rows.end; ++row) {
      for (std::int64_t k = 0; k < values_.columns(); ++k) {
        if (k > 0) text += ',';
        append(text, values_.get(row * values_.columns() + k));
      }
      text += '\n';
    }
    return text;
  }

 private:
  void append(std::string& text, double value) const {
    if (!class_cells_.empty())
      text += class_cells_.at(std::size_t(value));
    else if (whole_numbers_)
      detail::append_number(text, std::int64_t(value));
    else if (values_.type() == detail::Number::float32)
      detail::append_number(text, float(value));
    else
      detail::append_number(text, value);
  }

  Block const& values_;
  bool whole_numbers_;
  std::vector<std::string> class_cells_;
};

std::string format_in_parallel(Formatter const& formatter, Span rows, detail::Workers const& workers) {
  std::vector<std::string> parts(workers.count);
  workers.run(workers.count, [&](int p) { parts[p] = formatter.lines(rows.share(p, workers.count)); });
  std::string text;
  for (std::string const& part : parts) text += part;
  return text;
}

/// The ranks take turns to send their lines to rank 0, a piece at a time.
void write_in_row_order(Block const& values, Formatter const& formatter, std::string const& path,
                        Engine const& engine) {
  Communicator const& ranks = engine.ranks();
  std::optional<Sink> sink;
  auto const on_first = [&](auto const& work) {
    ranks.together([&] {
      if (ranks.rank() == 0) work();
    });
  };
  on_first([&] { sink.emplace(path); });
  std::int64_t const step = std::max<std::int64_t>(1, values_per_piece / std::max<std::int64_t>(1, values.columns()));
  for (int sender = 0; sender < ranks.over_rows().size(); ++sender) {
    bool const sending = ranks.rank() == sender;
    std::int64_t const rows = detail::largest_of_all(ranks, sending ? values.rows() : 0);
    for (std::int64_t first = 0; first < rows; first += step) {
      std::vector<std::string> messages(ranks.size());
      if (sending) messages[0] = format_in_parallel(formatter, {first, std::min(first + step, rows)}, engine.workers());
      if (sender > 0) messages = ranks.transport()->exchange(messages);
      on_first([&] { sink->write(messages[sender]); });
    }
  }
  on_first([&] { sink->commit(); });
}

}  // namespace

void predict(Options const& options, Engine const& engine) {
  for (auto const& [name, value] : options.settings)
    if (name != "nthread" && name != "n_jobs") throw UsageError("predict takes no parameter but nthread, not " + name);
  Communicator const& ranks = engine.ranks();
  require_writable(options.out, {options.data, options.model}, ranks);
  require_writable(options.report, {options.data, options.model, options.out}, ranks);
  Report report(engine);
  Model const model = load(options.model, ranks);
  Span const rounds = chosen_rounds(model, options);
  detail::Schema const known = schema_of(model);
  detail::DataTable const rows = read_rows(options.data, detail::Labels::unused, &known, options, engine);
  report.finish_reading(rows);

  Block const values = engine.predict(model, rounds, options.kind, rows);
  report.finish_work("predict_s");
  write_in_row_order(values, Formatter(values, model, options.kind), options.out, engine);
  report.write(options.report, model);
}

}  // namespace kermes::cli
