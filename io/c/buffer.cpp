#include <kermes/sample_buffer.hpp>

#include "c/model.hpp"

struct kermes_buffer {
  kermes_ranks ranks;
  kermes::SampleBuffer<kermes::detail::HostExec> rows;
  kermes::Sampler sampler = rows.sampler();
  // Not Views, which could not be freed after Kokkos has stopped.
  std::vector<double> x = {}, y = {};
  std::vector<std::int64_t> ids = {};
};

namespace kermes::detail {
extern "C" {

kermes_status kermes_buffer_create(int64_t capacity, int features, int outputs, kermes_ranks const* ranks, int64_t seed,
                                   kermes_buffer** buffer) {
  return on_host_space([&](HostExec const& exec) {
    required(buffer, "buffer");
    *buffer =
        new kermes_buffer{{communicator_of(ranks)}, {exec, capacity, features, outputs, communicator_of(ranks), seed}};
  });
}

kermes_status kermes_buffer_offer(kermes_buffer const* buffer, int64_t id, double const* row, int64_t stride,
                                  double const* labels) {
  if (!buffer || !row || !labels) return failed("the argument buffer, row or labels is NULL");
  buffer->sampler.offer(id, StridedRow<double>{row, stride}, labels);
  return KERMES_OK;
}

kermes_status kermes_buffer_samples(kermes_buffer* buffer, kermes_data* data) {
  return on_host_space([&](HostExec const& exec) {
    required(data, "data");
    auto const samples = required(buffer, "buffer")->rows.samples(exec);
    auto const keep = [](auto& kept, auto const& view, kermes_type type) {
      kept.assign(view.data(), view.data() + view.size());
      return kermes_array{kept.data(), int64_t(view.extent(0)), int64_t(view.extent(1)), 0, 0, type, KERMES_HOST, {},
                          {}};
    };
    data->x = keep(buffer->x, samples.x, KERMES_DOUBLE);
    data->y = keep(buffer->y, samples.y, KERMES_DOUBLE);
    data->row_ids = keep(buffer->ids, samples.ids, KERMES_INT64);
    data->ranks = &buffer->ranks;
  });
}

kermes_status kermes_buffer_clear(kermes_buffer* buffer) {
  return on_host_space([&](HostExec const& exec) {
    required(buffer, "buffer")->rows.clear(exec);
    wait_for(exec);
  });
}

void kermes_buffer_free(kermes_buffer* buffer) { free_with_kokkos(buffer); }

}  // extern "C"
}  // namespace kermes::detail
