#include <algorithm>
#include <kermes/io.hpp>

#include "cli/commands.hpp"
#include "cli/destinations.hpp"
#include "cli/hdf5_predictions.hpp"
#include "cli/output.hpp"
#include "cli/remembered.hpp"
#include "cli/report.hpp"
#include "collectives/transport.hpp"
#include "parameters/number_text.hpp"
#include "table/agreement.hpp"

namespace kermes::cli {
namespace {

using detail::Block;
using detail::Span;

constexpr std::int64_t values_per_piece = 1 << 20;

bool predicts_classes(Model const& model, std::string const& kind) {
  return kind == "value" && (model.link == Link::argmax || model.link == Link::step);
}

/// Turns predictions into lines.
class Formatter {
 public:
  Formatter(Block const& values, Model const& model, std::string const& kind)
      : values_(values), whole_numbers_(kind == "leaf") {
    if (predicts_classes(model, kind))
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

void on_first(Communicator const& ranks, std::function<void()> const& work) {
  ranks.together([&] {
    if (ranks.rank() == 0) work();
  });
}

/// The ranks take turns to send encode(rows) to rank 0, a piece at a time, which calls take(piece).
void gather_in_row_order(Block const& values, Communicator const& ranks, std::function<std::string(Span)> const& encode,
                         std::function<void(std::string const&)> const& take) {
  std::int64_t const step = std::max<std::int64_t>(1, values_per_piece / std::max<std::int64_t>(1, values.columns()));
  for (int sender = 0; sender < ranks.over_rows().size(); ++sender) {
    bool const sending = ranks.rank() == sender;
    std::int64_t const rows = detail::largest_of_all(ranks, sending ? values.rows() : 0);
    for (std::int64_t first = 0; first < rows; first += step) {
      std::vector<std::string> messages(ranks.size());
      if (sending) messages[0] = encode({first, std::min(first + step, rows)});
      if (sender > 0) messages = detail::Access::transport(ranks)->exchange(messages);
      on_first(ranks, [&] { take(messages[sender]); });
    }
  }
}

void write_as_text(Block const& values, Model const& model, Options const& options, Engine const& engine,
                   std::optional<Sink>& sink) {
  Communicator const& ranks = engine.ranks();
  Formatter const formatter(values, model, options.kind);
  on_first(ranks, [&] {
    if (!sink) sink.emplace(options.out);
  });
  gather_in_row_order(
      values, ranks, [&](Span rows) { return format_in_parallel(formatter, rows, engine.workers()); },
      [&](std::string const& lines) { sink->write(lines); });
}

/// Puts each class's label in the place of its number, if all labels are numbers.
bool replace_by_labels(Block& values, std::vector<std::string> const& classes) {
  std::vector<double> labels;
  for (std::string const& name : classes)
    if (auto const label = detail::number_from<double>(name)) labels.push_back(*label);
  if (labels.empty() || labels.size() != classes.size()) return false;
  Block labelled(detail::Number::float64, values.rows(), values.columns());
  for (std::int64_t i = 0; i < values.rows() * values.columns(); ++i)
    labelled.set(i, labels.at(std::size_t(values.get(i))));
  values = std::move(labelled);
  return true;
}

std::string common_unit(std::vector<Field> const& outputs) {
  auto const differs = [&](Field const& output) { return output.unit != outputs[0].unit; };
  return outputs.empty() || std::any_of(outputs.begin(), outputs.end(), differs) ? "" : outputs[0].unit;
}

void add_to_hdf5(Block values, Model const& model, Options const& options, Communicator const& ranks,
                 Predictions& all) {
  all.kind = options.kind;
  if (predicts_classes(model, all.kind) && !replace_by_labels(values, model.classes)) all.classes = model.classes;
  if (all.kind == "value" || all.kind == "error") all.unit = common_unit(model.outputs);
  all.type = values.type();
  all.columns = values.columns();
  std::size_t const row_bytes = values.rows() > 0 ? values.size_in_bytes() / values.rows() : 0;
  gather_in_row_order(
      values, ranks,
      [&](Span rows) { return std::string(values.data<char>() + rows.begin * row_bytes, rows.size() * row_bytes); },
      [&](std::string const& bytes) { append(all, bytes, options.out); });
}

}  // namespace

void predict(Options const& typed, Engine const& engine) {
  require_no_parameters(typed, "predict");
  Communicator const& ranks = engine.ranks();
  require_apart(typed.out, {typed.data, typed.model}, ranks);
  require_report_destination(typed, ranks);
  Report report(engine);
  Model model = load(typed.model, ranks);
  if (typed.kind == "validity" && model.validity.ranges.empty())
    detail::fail(typed.model, " has no validity check; give it one with `kermes fit-validity`");
  bool const as_hdf5 = names_hdf5(typed.out);
  if (as_hdf5)
    on_first(ranks, [&] { require_hdf5_destination(typed.out); });
  else
    require_text_destination(typed.out, ranks, model.classes);

  Options const options = with_remembered(typed, model);
  add_missing_values(options, model.missing_values);
  Span const rounds = chosen_rounds(model, options);
  detail::Schema const known = schema_of(model);
  std::optional<jobs::Packed> packed;
  if (options.kind != "validity") packed = engine.pack(model, rounds);
  // Where a row has more results than features, they set the size of a piece.
  auto const features = std::int64_t(model.features.size());
  std::int64_t const bytes =
      Reader::piece_bytes * features / std::max(features, packed ? packed->columns(options.kind) : 0);

  std::optional<Sink> sink;
  Predictions all;
  std::int64_t count = 0;
  double seconds = 0;
  Reader(options, engine, detail::Labels::unused, false, &known)
      .stream(options.data, std::max<std::int64_t>(bytes, 1 << 16), [&](detail::DataTable const& rows) {
        Stopwatch const clock;
        Block values = packed ? engine.predict(*packed, options.kind, rows) : engine.check(model, rows);
        seconds += clock.seconds();
        count += rows.all_rows;
        if (as_hdf5)
          add_to_hdf5(std::move(values), model, options, ranks, all);
        else
          write_as_text(values, model, options, engine, sink);
      });
  report.finish_reading(count);
  report.count_as_work(seconds);
  report.finish_work("predict_s");
  on_first(ranks, [&] { as_hdf5 ? write_hdf5(all, options.out) : sink->commit(); });
  report.write(options.report, model);
}

}  // namespace kermes::cli
