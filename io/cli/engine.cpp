#include "cli/engine.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "backend/launch.hpp"
#include "backend/lifetime.hpp"

namespace kermes::cli {
namespace {

using detail::Block;
using detail::DataTable;
using detail::Number;

constexpr jobs::Place default_space{true};

jobs::Array dense(Block const& block) {
  if (!block) return {};
  Matrix matrix = strided_matrix(block.data<float>(), block.rows(), block.columns(), block.columns(), 1);
  matrix.type = block.type();
  return {matrix};
}

jobs::Array features_of(DataTable const& table) {
  static float const unread = 0;
  if (!table.x) return {strided_matrix(&unread, table.rows, table.own_features.size(), 0, 0)};
  if (!table.x_offsets) return dense(table.x);
  Matrix matrix = sparse_matrix(table.x_offsets.data<std::int64_t>(), table.x_indices.data<std::int32_t>(),
                                table.x.data<float>(), table.rows, table.own_features.size());
  matrix.type = table.x.type();
  return {matrix};
}

jobs::Rows rows_of(DataTable const& table, Communicator const& ranks) {
  jobs::Rows rows;
  ranks.together([&] {
    rows = {features_of(table),
            dense(table.y),
            dense(table.weights),
            dense(table.groups),
            dense(table.row_ids),
            dense(table.base_margins),
            table.schema.features.slice(table.own_features.begin, table.own_features.end),
            table.schema.outputs,
            table.schema.classes,
            ranks};
  });
  return rows;
}

/// Halves what the library keeps of a batch, where that changes no value.
void narrow_if_exact(Block& block) {
  if (!block) return;
  Block narrow(Number::float32, block.rows(), block.columns());
  for (std::int64_t i = 0; i < block.rows() * block.columns(); ++i) {
    narrow.set(i, block.get(i));
    if (narrow.get(i) != block.get(i)) return;
  }
  block = std::move(narrow);
}

jobs::Rows rows_of(Data const& data, Communicator const& ranks) {
  jobs::Rows rows = rows_of(data.table, ranks);
  if (!data.pieces) return rows;
  rows.batches = data.pieces->count();
  rows.read_batch = [pieces = data.pieces](int piece) {
    auto const table = std::make_shared<DataTable>(pieces->read(piece));
    narrow_if_exact(table->y);
    narrow_if_exact(table->weights);
    jobs::Rows batch = rows_of(*table, {});
    batch.owner = table;
    return batch;
  };
  return rows;
}

jobs::Results results_in(Block const& block) {
  Output output(block.data<float>(), block.rows(), block.columns(), block.columns(), 1);
  output.is_double = block.type() == Number::float64;
  return {output};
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

std::string Engine::backend() const { return Kokkos::DefaultExecutionSpace::name(); }

detail::Workers Engine::workers() const { return {Kokkos::DefaultHostExecutionSpace().concurrency(), run_on_host}; }

Model Engine::train(TrainingJob const& job) const {
  jobs::Training training;
  training.parameters = job.parameters;
  training.rows = rows_of(job.rows, ranks_);
  for (auto const& [name, table] : job.validation) training.validation.emplace_back(name, rows_of(table, ranks_));
  training.from = job.from;
  training.after_round = [&](jobs::Trainer const& trainer, std::vector<Score> const& scores) {
    return job.after_round({trainer.rounds(), scores, [&]() -> Model const& { return trainer.model(); }});
  };
  return jobs::train(default_space, training);
}

std::vector<Score> Engine::evaluate(Model const& model, std::vector<DataTable> const& pieces,
                                    std::vector<std::string> const& metrics) const {
  jobs::Rows rows = rows_of(pieces[0], ranks_);
  if (pieces.size() > 1) {
    rows.batches = int(pieces.size());
    rows.read_batch = [&](int piece) { return rows_of(pieces[piece], {}); };
  }
  return jobs::evaluate(default_space, model, rows, metrics);
}

Validity Engine::fit_validity(Model const& model, Data const& rows, std::optional<double> false_alarms) const {
  return jobs::fit_validity(default_space, model, rows_of(rows, ranks_), false_alarms);
}

Block Engine::check(Model const& model, DataTable const& rows) const {
  Block out;
  ranks_.together([&] {
    if (ranks_.over_columns().size() > 1)
      detail::fail("a validity check needs rows, not columns, split over the ranks");
    out = Block(Number::float32, rows.rows, 2);
    jobs::check(default_space, model, features_of(rows), results_in(out));
  });
  return out;
}

jobs::Packed Engine::pack(Model const& model, detail::Span rounds) const {
  std::optional<jobs::Packed> packed;
  ranks_.together([&] { packed.emplace(default_space.on_device, model, rounds); });
  return std::move(packed).value();
}

Block Engine::predict(jobs::Packed const& packed, std::string const& kind, DataTable const& rows) const {
  jobs::Array x;
  Block out;
  ranks_.together([&] {
    x = features_of(rows);
    out = Block(packed.type(kind), rows.rows, packed.columns(kind));
  });
  ranks_.over_rows().together([&] {
    packed.predict(default_space, kind, x, dense(rows.base_margins), results_in(out), ranks_.over_columns());
  });
  return out;
}

}  // namespace kermes::cli
