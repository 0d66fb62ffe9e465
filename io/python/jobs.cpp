// Training and prediction. They run without the GIL, and take it back to call Python.
#include <chrono>

#include "python/bindings.hpp"

namespace kermes::python {
namespace {

using jobs::Place;
using jobs::Trainer;
using ScoreParts = std::tuple<std::string, std::string, double, bool>;

std::vector<ScoreParts> score_parts(std::vector<Score> const& scores) {
  std::vector<ScoreParts> parts;
  parts.reserve(scores.size());
  for (Score const& one : scores) parts.emplace_back(one.set, one.metric, one.value, one.higher_is_better);
  return parts;
}

nb::object lent(Trainer const& trainer) { return nb::cast(&trainer, nb::rv_policy::reference); }

/// Unless `after_round` wants every round, it is called only now and then, as a busy interpreter hands over the GIL
/// slowly. What it raises, Ctrl-C too, ends the training. Returns the model, each round's scores, and that exception.
auto train_with_hooks(Place const& place, Parameters const& parameters, HeldRows const& rows,
                      std::vector<std::pair<std::string, HeldRows>> const& validation, Model const* from,
                      nb::object const& step, nb::object const& more_scores, nb::object const& after_round,
                      bool every_round) {
  jobs::Training job;
  job.parameters = parameters;
  job.rows = rows.rows;
  for (auto const& [name, held] : validation) job.validation.emplace_back(name, held.rows);
  if (from) job.from = *from;
  if (!step.is_none())
    job.step = [&](Trainer const& trainer) {
      nb::gil_scoped_acquire const gil;
      step(lent(trainer));
    };
  if (!more_scores.is_none())
    job.more_scores = [&](Trainer const& trainer) {
      nb::gil_scoped_acquire const gil;
      std::vector<Score> scores;
      for (auto const& [set, metric, value, higher] : nb::cast<std::vector<ScoreParts>>(more_scores(lent(trainer))))
        scores.push_back({set, metric, value, higher});
      return scores;
    };

  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds pause(100);
  std::vector<std::vector<ScoreParts>> history;
  nb::object raised = nb::none();
  auto last_call = Clock::now();
  job.after_round = [&](Trainer const& trainer, std::vector<Score> const& scores) {
    history.push_back(score_parts(scores));
    if (!every_round && Clock::now() - last_call < pause) return true;
    nb::gil_scoped_acquire const gil;
    last_call = Clock::now();
    try {
      return nb::cast<bool>(after_round(lent(trainer), history.back()));
    } catch (nb::python_error const& error) {
      raised = nb::borrow(error.value());
      return false;
    }
  };
  Model model;
  {
    nb::gil_scoped_release const without_gil;
    model = jobs::train(place, job);
  }
  return std::tuple(std::move(model), std::move(history), raised);
}

auto tabulate_function(Place const& place, nb::object const& function, std::vector<double> const& low,
                       std::vector<double> const& high,
                       std::vector<std::tuple<double, double, double, double>> const& wanted,
                       std::vector<FieldParts> const& features, std::vector<FieldParts> const& outputs,
                       std::optional<std::int64_t> max_calls, std::int64_t seed, Communicator const& ranks) {
  std::vector<Tolerance> tolerances;
  tolerances.reserve(wanted.size());
  for (auto const& [absolute, relative, least, most] : wanted) tolerances.push_back({absolute, relative, least, most});
  TabulateOptions const options{fields_from(features), fields_from(outputs),
                                max_calls.value_or(TabulateOptions().max_calls), seed, ranks};
  BatchFunction const batch = [&](std::int64_t rows, double const* x, double* y) {
    nb::gil_scoped_acquire const gil;
    auto const values = nb::cast<Numbers<double>>(function(as_numpy(std::vector(x, x + rows * low.size()))));
    std::copy_n(values.data(), std::min(values.size(), rows * wanted.size()), y);
  };
  nb::gil_scoped_release const without_gil;
  Tabulation made = jobs::tabulate(place, batch, {low, high}, tolerances, options);
  std::vector<std::pair<std::vector<double>, std::vector<double>>> unmet;
  unmet.reserve(made.unmet.size());
  for (Box const& box : made.unmet) unmet.emplace_back(box.low, box.high);
  return std::tuple(std::move(made.model), made.calls, unmet, made.unmet_share);
}

void bind_training(nb::module_& module) {
  nb::class_<Trainer>(module, "Trainer")
      .def_prop_ro("rounds", &Trainer::rounds)
      .def_prop_ro("margins", &Trainer::margins)
      .def("model", [](Trainer const& trainer) { return Model(trainer.model()); })
      .def("read_margins",
           [](Trainer const& trainer, ResultArray const& out) { trainer.read_margins(results_in(out)); })
      .def(
          "step",
          [](Trainer const& trainer, HeldArray const& g, HeldArray const& h) { trainer.step(g.array, h.array); },
          WithoutGil());
  module.def("train", train_with_hooks, nb::arg("place"), nb::arg("parameters"), nb::arg("rows"), nb::arg("validation"),
             nb::arg("start").none(), nb::arg("step").none(), nb::arg("more_scores").none(), nb::arg("after_round"),
             nb::arg("every_round"));
  module.def("tabulate", tabulate_function);
  module.def(
      "refit",
      [](Place const& place, Model const& model, HeldRows const& held, std::optional<double> decay) {
        return jobs::refit(place, model, held.rows, decay);
      },
      WithoutGil());
  module.def(
      "evaluate",
      [](Place const& place, Model const& model, HeldRows const& held, Names const& metrics) {
        return score_parts(jobs::evaluate(place, model, held.rows, metrics));
      },
      WithoutGil());
  module.def(
      "with_validity",
      [](Place const& place, Model model, HeldRows const& held, std::optional<double> false_alarms) {
        model.validity = jobs::fit_validity(place, model, held.rows, false_alarms);
        return model;
      },
      WithoutGil());
}

void bind_prediction(nb::module_& module) {
  using jobs::Packed;
  nb::class_<Packed>(module, "Packed")
      .def_static(
          "of",
          [](bool on_device, Model const& model, int begin, int end) {
            return Packed(on_device, model, {begin, end});
          },
          WithoutGil())
      .def("columns", &Packed::columns)
      .def("is_double",
           [](Packed const& packed, std::string const& kind) { return packed.type(kind) == detail::Number::float64; })
      .def(
          "predict",
          [](Packed const& packed, Place const& place, std::string const& kind, HeldArray const& x,
             HeldArray const& base_margins,
             ResultArray const& out) { packed.predict(place, kind, x.array, base_margins.array, results_in(out)); },
          WithoutGil());
  module.def(
      "check",
      [](Place const& place, Model const& model, HeldArray const& x, ResultArray const& out) {
        jobs::check(place, model, x.array, results_in(out));
      },
      WithoutGil());
}

}  // namespace

void bind_jobs(nb::module_& module) {
  nb::class_<Place>(module, "Place")
      .def("__init__", [](Place* self, bool on_device, std::uintptr_t stream, int threads) {
        new (self) Place{on_device, stream, threads};
      });
  module.def("has_device", jobs::has_device);
  module.def("release_threads", jobs::release_threads);
  bind_training(module);
  bind_prediction(module);
}

}  // namespace kermes::python
