// The library's collectives, through mpi4py. So the package links no MPI, and works with the one that mpi4py has.
#include "collectives/transport.hpp"
#include "python/bindings.hpp"

namespace kermes::python {
namespace {

class PythonTransport final : public detail::Transport {
 public:
  explicit PythonTransport(nb::object ranks)
      : ranks_(std::move(ranks)),
        rank_(nb::cast<int>(ranks_.attr("rank"))),
        size_(nb::cast<int>(ranks_.attr("size"))) {}
  PythonTransport(PythonTransport const&) = delete;
  PythonTransport& operator=(PythonTransport const&) = delete;
  ~PythonTransport() override {
    nb::gil_scoped_acquire const gil;
    ranks_.reset();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  bool takes_device_memory(std::string_view /*backend*/) const override { return false; }

  void combine(detail::Combine how, std::int64_t* values, std::size_t count) override {
    in_place(how == detail::Combine::sum ? "sum" : "max", values, count);
  }

  void sum_over_lower_ranks(std::int64_t* values, std::size_t count) override {
    in_place("sum_over_lower_ranks", values, count);
  }

  Names gather(std::string const& mine) override {
    nb::gil_scoped_acquire const gil;
    return messages_in(ranks_.attr("gather")(as_bytes(mine)));
  }

  Names exchange(Names const& to_rank) override {
    nb::gil_scoped_acquire const gil;
    nb::list outgoing;
    for (std::string const& message : to_rank) outgoing.append(as_bytes(message));
    return messages_in(ranks_.attr("exchange")(outgoing));
  }

  void broadcast(std::string& bytes, int root) override {
    nb::gil_scoped_acquire const gil;
    bytes = message_in(ranks_.attr("broadcast")(as_bytes(bytes), root));
  }

 private:
  static nb::bytes as_bytes(std::string const& message) { return nb::bytes(message.data(), message.size()); }

  static std::string message_in(nb::handle bytes) {
    auto const message = nb::cast<nb::bytes>(bytes);
    return {message.c_str(), message.size()};
  }

  static Names messages_in(nb::handle list) {
    Names messages;
    for (nb::handle const bytes : list) messages.push_back(message_in(bytes));
    return messages;
  }

  void in_place(char const* collective, std::int64_t* values, std::size_t count) const {
    if (count == 0) return;
    nb::gil_scoped_acquire const gil;
    ranks_.attr(collective)(nb::ndarray<nb::numpy, std::int64_t>(values, {count}).cast(nb::rv_policy::reference));
  }

  nb::object ranks_;
  int rank_, size_;
};

}  // namespace

void bind_ranks(nb::module_& module) {
  nb::class_<Communicator>(module, "Communicator").def(nb::init<>()).def_static("through", [](nb::object ranks) {
    return detail::Access::make<Communicator>(std::make_shared<PythonTransport>(std::move(ranks)), Split::rows);
  });
}

}  // namespace kermes::python
