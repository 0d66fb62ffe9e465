#include <kermes/train.hpp>
#include <kermes/validity.hpp>

#include "jobs/stage.hpp"

namespace kermes::jobs {
namespace {

template <class Exec>
class BoosterAsTrainer final : public Trainer {
 public:
  BoosterAsTrainer(Exec const& exec, Booster<Exec>& booster) : exec_(exec), booster_(booster) {}

  int rounds() const override { return booster_.rounds(); }
  Model const& model() const override { return booster_.model(); }
  int margins() const override { return int(booster_.margins().extent(0)); }

  void read_margins(Results const& out) const override {
    using Memory = typename Exec::memory_space;
    auto const from = booster_.margins();
    Stage stage(exec_);
    detail::copy<Memory, Memory>(exec_, static_cast<float*>(stage.room_for(out).values), from.data(), from.size());
    stage.deliver();
  }

  void step(Array const& gradients, Array const& hessians) const override {
    Stage stage(exec_);
    booster_.step(stage.matrix(gradients), stage.matrix(hessians));
  }

 private:
  Exec const& exec_;
  Booster<Exec>& booster_;
};

template <class Exec>
Model train_on(Stage<Exec>& stage, Training const& job) {
  Exec const& exec = stage.exec();
  Dataset<Exec> const data = stage.dataset(job.rows);
  TrainOptions<Exec> options;
  for (auto const& [name, rows] : job.validation) options.validation.emplace_back(name, stage.dataset(rows));
  options.from = job.from;
  if (job.step) options.step = [&](Booster<Exec>& booster) { job.step(BoosterAsTrainer(exec, booster)); };
  if (job.more_scores)
    options.more_scores = [&](Booster<Exec>& booster) { return job.more_scores(BoosterAsTrainer(exec, booster)); };
  if (job.after_round)
    options.after_round = [&](Booster<Exec>& booster, std::vector<Score> const& scores) {
      return job.after_round(BoosterAsTrainer(exec, booster), scores);
    };
  return kermes::train(exec, data, job.parameters, options);
}

}  // namespace

bool has_device() { return !std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>; }

void release_threads() { detail::release_host_threads(); }

Model train(Place const& place, Training const& job) {
  return on_stage(place, [&](auto& stage) { return train_on(stage, job); });
}

Model refit(Place const& place, Model const& model, Rows const& rows, std::optional<double> decay) {
  return on_stage(place, [&](auto& stage) {
    auto const data = stage.dataset(rows);
    return decay ? kermes::refit(stage.exec(), model, data, *decay) : kermes::refit(stage.exec(), model, data);
  });
}

std::vector<Score> evaluate(Place const& place, Model const& model, Rows const& rows,
                            std::vector<std::string> const& metrics) {
  return on_stage(place,
                  [&](auto& stage) { return kermes::evaluate(stage.exec(), model, stage.dataset(rows), metrics); });
}

Tabulation tabulate(Place const& place, BatchFunction const& function, Box const& box,
                    std::vector<Tolerance> const& tolerances, TabulateOptions const& options) {
  return on_stage(place,
                  [&](auto& stage) { return kermes::tabulate(stage.exec(), function, box, tolerances, options); });
}

Validity fit_validity(Place const& place, Model const& model, Rows const& rows, std::optional<double> false_alarms) {
  ValidityOptions options;
  options.false_alarms = false_alarms.value_or(options.false_alarms);
  return on_stage(place,
                  [&](auto& stage) { return kermes::fit_validity(stage.exec(), model, stage.dataset(rows), options); });
}

}  // namespace kermes::jobs
