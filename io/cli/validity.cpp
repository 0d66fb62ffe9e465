#include <kermes/io.hpp>

#include "cli/commands.hpp"
#include "cli/destinations.hpp"
#include "cli/report.hpp"

namespace kermes::cli {

void fit_validity(Options const& typed, Engine const& engine) {
  require_no_parameters(typed, "fit-validity");
  Communicator const& ranks = engine.ranks();
  if (std::string const ending = ending_of(typed.out); ending == ".json" || ending == ".ubj")
    throw UsageError("XGBoost's formats hold no validity check; give NEW the ending .h5");
  require_apart(typed.out, {typed.data}, ranks);
  require_report_destination(typed, ranks);
  Report report(engine);
  Model model = load(typed.model, ranks);
  require_savable(model, typed.out, ranks);

  Model reader = model;  // the flags of this run are not the model's to keep
  LabelledReader const labelled(reader, typed, engine);
  Data const rows = labelled.reader.read(typed.data);
  report.finish_reading(rows.table.all_rows);
  model.validity = engine.fit_validity(reader, rows, typed.false_alarms);
  report.finish_work("fit_s");
  save(model, typed.out, ranks);
  report.write(typed.report, model);
}

}  // namespace kermes::cli
