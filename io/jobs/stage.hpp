#pragma once

#include <deque>
#include <kermes/dataset.hpp>

#include "backend/current_device.hpp"
#include "backend/host_threads.hpp"
#include "backend/lifetime.hpp"
#include "backend/mirror.hpp"
#include "c/lifetime.hpp"
#include "jobs/jobs.hpp"
#include "numerics/read_matrix.hpp"

namespace kermes::jobs {

/// Puts arrays where an execution space reaches them, for as long as it lives. On a host it copies nothing.
template <class Exec>
class Stage {
 public:
  using Space = Exec;

  explicit Stage(Exec exec) : exec_(std::move(exec)) {}
  Stage(Stage const&) = delete;
  Stage& operator=(Stage const&) = delete;
  /// After an error too, as the caller then frees what queued kernels still read.
  ~Stage() { detail::wait_for(exec_); }

  Exec const& exec() const { return exec_; }

  Matrix matrix(Array const& array) {
    Matrix placed = array.matrix;
    if (array.on_device) detail::require_on_kokkos_device(placed.values, "an array");
    if (array.on_device || !placed.given()) return placed;
    if (placed.form == Matrix::Form::strided) {
      placed.values = uploaded(placed.values, placed.type, reach_of(placed));
      return placed;
    }
    detail::Span const entries{0, detail::first_entry(placed, placed.rows)};
    placed.values = uploaded(placed.values, placed.type, entries);
    placed.indices = uploaded(placed.indices, placed.index_type, entries);
    placed.offsets = uploaded(placed.offsets, placed.offset_type, {0, placed.rows + 1});
    return placed;
  }

  Dataset<Exec> dataset(Rows const& rows) {
    std::optional<Dataset<Exec>> data;
    rows.ranks.together([&] {
      if (rows.read_batch) {
        data = Dataset<Exec>::in_batches(rows.batches, [this, &rows](int batch) { return next(rows, batch); });
        return;
      }
      data.emplace(exec_, matrix(rows.x), matrix(rows.y));
      data->set_weights(matrix(rows.weights)).set_groups(matrix(rows.groups)).set_row_ids(matrix(rows.row_ids));
      data->set_base_margins(matrix(rows.base_margins));
    });
    return data->set_features(rows.features)
        .set_outputs(rows.outputs)
        .set_classes(rows.classes)
        .set_communicator(rows.ranks);
  }

  /// Where to write contiguous results, which `deliver` then brings back.
  Output room_for(Results const& results) {
    Output placed = results.output;
    if (results.on_device) return placed;
    std::size_t const bytes = placed.rows * placed.columns * (placed.is_double ? sizeof(double) : sizeof(float));
    placed.values = results_.emplace(exec_, "kermes::results", static_cast<char*>(placed.values), bytes).data();
    return placed;
  }

  void deliver() {
    if (results_) results_->download(exec_);
    detail::wait_for(exec_);
  }

 private:
  /// One batch is held at a time.
  Dataset<Exec> next(Rows const& rows, int batch) {
    batch_stage_.reset();
    batch_ = {};
    batch_ = rows.read_batch(batch);
    batch_stage_ = std::make_unique<Stage>(exec_);
    return batch_stage_->dataset(batch_);
  }

  /// The places of a strided matrix's entries. A stride may be negative.
  static detail::Span reach_of(Matrix const& x) {
    if (x.rows == 0 || x.columns == 0) return {};
    detail::Span reach{0, 1};
    for (std::int64_t const last : {(x.rows - 1) * x.row_stride, (x.columns - 1) * x.column_stride})
      (last < 0 ? reach.begin : reach.end) += last;
    return reach;
  }

  void const* uploaded(void const* values, detail::Number type, detail::Span reach) {
    std::int64_t const size = detail::size_of(type);
    auto* const first = static_cast<char*>(const_cast<void*>(values)) + reach.begin * size;
    auto const& mirror = inputs_.emplace_back(exec_, "kermes::table", first, reach.size() * size);
    mirror.upload(exec_);
    return mirror.data() - reach.begin * size;
  }

  Exec exec_;
  Rows batch_;
  std::unique_ptr<Stage> batch_stage_;
  std::deque<detail::Mirror<Exec>> inputs_;
  std::optional<detail::Mirror<Exec>> results_;
};

/// Returns work(stage).
template <class Work>
auto on_stage(Place const& place, Work const& work) {
  detail::DeviceKeeper const keeper;
  detail::start_kokkos_unless_running();
  detail::HostThreads const threads(place.threads);
  if (place.on_device) {
    Stage stage(detail::instance_on_stream(place.stream));
    return work(stage);
  }
  Stage stage(Kokkos::DefaultHostExecutionSpace{});
  return work(stage);
}

}  // namespace kermes::jobs
