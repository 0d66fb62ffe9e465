#include "cli/engine.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <kermes/forest.hpp>
#include <kermes/train.hpp>
#include <thread>

namespace kermes::cli {
namespace {

using detail::Block;
using detail::DataTable;
using detail::Number;
using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;

/// Puts tables where the execution space reaches them, for as long as it lives. On a host it copies nothing.
class Stage {
 public:
  explicit Stage(Communicator const& ranks) : ranks_(ranks) {}

  Exec const& exec() const { return exec_; }

  /// Room for the contents of a block.
  char* room_for(Block const& block) {
    if (detail::on_host<Exec>) return block.data<char>();
    return copies_.emplace_back(detail::make_array<char>(exec_, "kermes::table", block.size_in_bytes())).data();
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
    auto const first = table.schema.features.begin();
    data->set_features({first + table.own_features.begin, first + table.own_features.end});
    return data->set_outputs(table.schema.outputs).set_classes(table.schema.classes).set_communicator(ranks_);
  }

 private:
  template <class T>
  T const* place(Block const& block) {
    char* const room = room_for(block);
    if (!detail::on_host<Exec>)
      detail::copy<Memory, Kokkos::HostSpace>(exec_, room, block.data<char>(), block.size_in_bytes());
    return reinterpret_cast<T const*>(room);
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
  std::vector<detail::Array<char, Exec>> copies_;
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
  return name == "shap" ? Kind::shap : Kind::value;
}

/// Margins are float32, but a scaled output or a node's number may not fit one.
Number output_type(Model const& model, Kind kind) {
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
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    threads = std::clamp(int(std::thread::hardware_concurrency()) / ranks_on_this_machine, 1, CPU_COUNT(&allowed));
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

Block Engine::predict(Model const& model, detail::Span rounds, std::string const& kind, DataTable const& rows) const {
  Stage stage(ranks_);
  PredictOptions options{kind_named(kind), {}, ranks_.over_columns()};
  Forest<Exec> forest;
  Matrix x;
  Block out;
  char* room = nullptr;
  ranks_.together([&] {
    forest = Forest<Exec>(stage.exec(), model, {int(rounds.begin), int(rounds.end)});
    x = stage.features(rows);
    options.base_margins = stage.dense(rows.base_margins);
    out = Block(output_type(model, options.kind), rows.rows, forest.columns(options.kind));
    room = stage.room_for(out);
  });
  ranks_.over_rows().together([&] {
    Output const to = out.type() == Number::float32 ? output_at<float>(room, out) : output_at<double>(room, out);
    kermes::predict(stage.exec(), forest, x, to, options);
    if (!detail::on_host<Exec>)
      detail::copy<Kokkos::HostSpace, Memory>(stage.exec(), out.data<char>(), room, out.size_in_bytes());
    detail::wait_for(stage.exec());
  });
  return out;
}

}  // namespace kermes::cli
