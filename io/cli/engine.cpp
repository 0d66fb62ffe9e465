#include "cli/engine.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <kermes/forest.hpp>
#include <kermes/train.hpp>
#include <kermes/validity.hpp>

#include "backend/launch.hpp"
#include "backend/lifetime.hpp"
#include "backend/mirror.hpp"

namespace kermes::cli {
namespace {

using detail::Block;
using detail::DataTable;
using detail::Number;
using Exec = Kokkos::DefaultExecutionSpace;

/// Puts tables where the execution space reaches them, for as long as it lives. On a host it copies nothing.
class Stage {
 public:
  explicit Stage(Communicator const& ranks) : ranks_(ranks) {}

  Exec const& exec() const { return exec_; }

  /// Room for the contents of a block.
  detail::Mirror<Exec> const& room_for(Block const& block) {
    return mirrors_.emplace_back(exec_, "kermes::table", block.data<char>(), block.size_in_bytes());
  }

  Matrix dense(Block const& block) {
    if (!block) return {};
    if (block.type() == Number::float32) return dense_of<float>(block);
    return block.type() == Number::float64 ? dense_of<double>(block) : dense_of<std::int64_t>(block);
  }

  Matrix features(DataTable const& table) {
    if (!table.x_offsets) return dense(table.x);
    return table.x.type() == Number::float32 ? sparse_of<float>(table) : sparse_of<double>(table);
  }

  Dataset<Exec> dataset(DataTable const& table) {
    std::optional<Dataset<Exec>> data;
    ranks_.together([&] {
      data.emplace(exec_, features(table), dense(table.y));
      if (table.weights) data->set_weights(dense(table.weights));
      if (table.groups) data->set_groups(dense(table.groups));
      if (table.row_ids) data->set_row_ids(dense(table.row_ids));
      if (table.base_margins) data->set_base_margins(dense(table.base_margins));
    });
    data->set_features(table.schema.features.slice(table.own_features.begin, table.own_features.end));
    return data->set_outputs(table.schema.outputs).set_classes(table.schema.classes).set_communicator(ranks_);
  }

 private:
  template <class T>
  T const* place(Block const& block) {
    auto const& room = room_for(block);
    room.upload(exec_);
    return reinterpret_cast<T const*>(room.data());
  }

  template <class T>
  Matrix dense_of(Block const& block) {
    return strided_matrix(place<T>(block), block.rows(), block.columns(), block.columns(), 1);
  }

  template <class T>
  Matrix sparse_of(DataTable const& table) {
    return sparse_matrix(place<std::int64_t>(table.x_offsets), place<std::int32_t>(table.x_indices), place<T>(table.x),
                         table.rows, table.own_features.size());
  }

  Exec exec_;
  Communicator const& ranks_;
  std::deque<detail::Mirror<Exec>> mirrors_;
};

std::vector<Measure> measures_of(std::vector<Score> const& scores) {
  std::vector<Measure> measures;
  measures.reserve(scores.size());
  for (Score const& score : scores) measures.push_back({score.set, score.metric, score.value});
  return measures;
}

Kind kind_named(std::string const& name) {
  if (name == "margin") return Kind::margin;
  if (name == "leaf") return Kind::leaf;
  if (name == "jacobian") return Kind::jacobian;
  if (name == "error") return Kind::error;
  return name == "shap" ? Kind::shap : Kind::value;
}

/// The margins of boosted trees are float32, but a scaled output or a node's number may not fit one.
Number output_type(Model const& model, Kind kind) {
  if (model.is_smooth() || kind == Kind::jacobian) return Number::float64;
  bool const scaled = std::any_of(model.outputs.begin(), model.outputs.end(),
                                  [](Field const& output) { return !output.scaling.is_identity(); });
  return kind == Kind::leaf || (kind == Kind::value && scaled) ? Number::float64 : Number::float32;
}

template <class T>
Output output_at(char* room, Block const& block) {
  return {reinterpret_cast<T*>(room), block.rows(), block.columns(), block.columns(), 1};
}

void run_on_host(int count, std::function<void(int)> const& work) {
  detail::for_each_host_task(Kokkos::DefaultHostExecutionSpace(), "kermes::files", count,
                             [&](std::int64_t task) { work(int(task)); });
  detail::wait_for(Kokkos::DefaultHostExecutionSpace());
}

}  // namespace

Engine::Engine(Communicator ranks, int threads, int ranks_on_this_machine) : ranks_(std::move(ranks)) {
  if (threads == 0 && ranks_on_this_machine > 1 && !std::getenv("OMP_NUM_THREADS")) {
    // Some versions of glibc count the online cores by the first thread's binding.
    int const usable = detail::usable_cores(), online = int(sysconf(_SC_NPROCESSORS_ONLN));
    int const machine = online < usable ? int(sysconf(_SC_NPROCESSORS_CONF)) : online;
    threads = std::clamp(machine / ranks_on_this_machine, 1, usable);
  }
  // Every version of Kokkos reads these; the flags have changed names.
  if (threads > 0) setenv("KOKKOS_NUM_THREADS", std::to_string(threads).c_str(), 1);
  setenv("KOKKOS_DISABLE_WARNINGS", "1", 0);
  int argc = 0;
  char* argv[] = {nullptr};
  Kokkos::initialize(argc, argv);
}

Engine::~Engine() { Kokkos::finalize(); }

std::string Engine::backend() const { return Exec::name(); }

detail::Workers Engine::workers() const { return {Kokkos::DefaultHostExecutionSpace().concurrency(), run_on_host}; }

Model Engine::train(TrainingJob const& job) const {
  Stage stage(ranks_);
  Dataset<Exec> const data = stage.dataset(job.rows);
  TrainOptions<Exec> options;
  for (auto const& [name, table] : job.validation) options.validation.emplace_back(name, stage.dataset(table));
  options.from = job.from;
  options.after_round = [&](Booster<Exec>& booster, std::vector<Score> const& scores) {
    return job.after_round({booster.rounds(), measures_of(scores), [&]() -> Model const& { return booster.model(); }});
  };
  return kermes::train(stage.exec(), data, job.parameters, options);
}

std::vector<Measure> Engine::evaluate(Model const& model, DataTable const& rows,
                                      std::vector<std::string> const& metrics) const {
  Stage stage(ranks_);
  return measures_of(kermes::evaluate(stage.exec(), model, stage.dataset(rows), metrics));
}

Validity Engine::fit_validity(Model const& model, DataTable const& rows, std::optional<double> false_alarms) const {
  Stage stage(ranks_);
  ValidityOptions options;
  options.false_alarms = false_alarms.value_or(options.false_alarms);
  return kermes::fit_validity(stage.exec(), model, stage.dataset(rows), options);
}

Block Engine::check(Model const& model, DataTable const& rows) const {
  Stage stage(ranks_);
  Block out;
  ranks_.together([&] {
    if (ranks_.over_columns().size() > 1)
      detail::fail("a validity check needs rows, not columns, split over the ranks");
    Domain<Exec> const domain(stage.exec(), model);
    out = Block(Number::float32, rows.rows, 2);
    auto const& room = stage.room_for(out);
    check_rows(stage.exec(), domain, stage.features(rows), output_at<float>(room.data(), out));
    room.download(stage.exec());
    detail::wait_for(stage.exec());
  });
  return out;
}

Block Engine::predict(Model const& model, detail::Span rounds, std::string const& kind, DataTable const& rows) const {
  Stage stage(ranks_);
  PredictOptions options{kind_named(kind), {}, ranks_.over_columns()};
  Forest<Exec> forest;
  Matrix x;
  Block out;
  detail::Mirror<Exec> const* room = nullptr;
  ranks_.together([&] {
    forest = Forest<Exec>(stage.exec(), model, {int(rounds.begin), int(rounds.end)});
    x = stage.features(rows);
    options.base_margins = stage.dense(rows.base_margins);
    out = Block(output_type(model, options.kind), rows.rows, forest.columns(options.kind));
    room = &stage.room_for(out);
  });
  ranks_.over_rows().together([&] {
    Output const to =
        out.type() == Number::float32 ? output_at<float>(room->data(), out) : output_at<double>(room->data(), out);
    kermes::predict(stage.exec(), forest, x, to, options);
    room->download(stage.exec());
    detail::wait_for(stage.exec());
  });
  return out;
}

}  // namespace kermes::cli
