#include "mpi/transport.hpp"

#include <algorithm>
#include <cstdlib>
#include <kermes/error.hpp>
#include <numeric>
#include <string_view>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace kermes {
namespace detail {
namespace {

void check(int status) {
  if (status == MPI_SUCCESS) return;
  char message[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, message, &length);
  fail("an MPI call failed: ", message);
}

bool is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

/// True unless the MPI says that it cannot take this backend's memory.
bool claims_device_memory([[maybe_unused]] std::string_view backend) {
#ifdef MPIX_GPU_SUPPORT_CUDA
  int const kind = backend == "HIP"    ? MPIX_GPU_SUPPORT_HIP
                   : backend == "SYCL" ? MPIX_GPU_SUPPORT_ZE
                                       : MPIX_GPU_SUPPORT_CUDA;
  if (int takes = 0; MPIX_GPU_query_support(kind, &takes) == MPI_SUCCESS) return takes != 0;
#endif
#ifdef MPIX_CUDA_AWARE_SUPPORT
  if (backend == "Cuda") return MPIX_Query_cuda_support() == 1;
#endif
#ifdef MPIX_ROCM_AWARE_SUPPORT
  if (backend == "HIP") return MPIX_Query_rocm_support() == 1;
#endif
  return true;
}

/// An MPI may claim device buffers and still fail on them, and some abort when asked, so the user must opt in.
bool may_take_device_memory(std::string_view backend) {
  char const* const wish = std::getenv("KERMES_GPU_AWARE_MPI");
  return wish && std::string_view(wish) == "1" && claims_device_memory(backend);
}

class MpiTransport final : public Transport {
 public:
  MpiTransport(MPI_Comm ranks, std::size_t piece_bytes) : piece_bytes_(piece_bytes) {
    check(MPI_Comm_dup(ranks, &ranks_));
    MPI_Comm_set_errhandler(ranks_, MPI_ERRORS_RETURN);
    MPI_Comm_rank(ranks_, &rank_);
    MPI_Comm_size(ranks_, &size_);
  }
  MpiTransport(MpiTransport const&) = delete;
  MpiTransport& operator=(MpiTransport const&) = delete;
  ~MpiTransport() override {
    if (is_running()) MPI_Comm_free(&ranks_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  bool takes_device_memory(std::string_view backend) const override { return may_take_device_memory(backend); }

  void combine(Combine how, std::int64_t* values, std::size_t count) override {
    begin_collective(count * sizeof *values);
    in_pieces(values, count, [&](std::int64_t* piece, int length) {
      return how == Combine::sum ? MPI_Allreduce(MPI_IN_PLACE, piece, length, MPI_UINT64_T, MPI_SUM, ranks_)
                                 : MPI_Allreduce(MPI_IN_PLACE, piece, length, MPI_INT64_T, MPI_MAX, ranks_);
    });
  }

  void sum_over_lower_ranks(std::int64_t* values, std::size_t count) override {
    begin_collective(count * sizeof *values);
    in_pieces(values, count, [&](std::int64_t* piece, int length) {
      return MPI_Exscan(MPI_IN_PLACE, piece, length, MPI_UINT64_T, MPI_SUM, ranks_);
    });
    if (rank_ == 0) std::fill_n(values, count, 0);
  }

  std::vector<std::string> gather(std::string const& mine) override {
    begin_collective(mine.size());
    std::uint64_t const length = mine.size();
    std::vector<std::uint64_t> lengths(size_);
    check(MPI_Allgather(&length, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, ranks_));
    std::uint64_t const total = std::accumulate(lengths.begin(), lengths.end(), std::uint64_t(0));
    if (total > piece_bytes_) return pass_messages([&](int) -> std::string const& { return mine; }, lengths);

    std::vector<int> const counts(lengths.begin(), lengths.end());
    std::vector<int> starts(size_);
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    std::string all(total, '\0');
    check(
        MPI_Allgatherv(mine.data(), int(length), MPI_BYTE, all.data(), counts.data(), starts.data(), MPI_BYTE, ranks_));
    std::vector<std::string> messages(size_);
    for (int from = 0; from < size_; ++from) messages[from] = all.substr(starts[from], counts[from]);
    return messages;
  }

  std::vector<std::string> exchange(std::vector<std::string> const& to_rank) override {
    std::vector<std::uint64_t> outgoing(size_);
    std::vector<std::uint64_t> incoming(size_);
    for (int to = 0; to < size_; ++to) outgoing[to] = to_rank.at(to).size();
    begin_collective(std::accumulate(outgoing.begin(), outgoing.end(), std::uint64_t(0)) - outgoing[rank_]);
    check(MPI_Alltoall(outgoing.data(), 1, MPI_UINT64_T, incoming.data(), 1, MPI_UINT64_T, ranks_));
    return pass_messages([&](int to) -> std::string const& { return to_rank[to]; }, incoming);
  }

  void broadcast(std::string& bytes, int root) override {
    begin_collective(rank_ == root ? bytes.size() : 0);
    std::uint64_t length = bytes.size();
    check(MPI_Bcast(&length, 1, MPI_UINT64_T, root, ranks_));
    bytes.resize(length);
    in_pieces(bytes.data(), length,
              [&](char* piece, int count) { return MPI_Bcast(piece, count, MPI_BYTE, root, ranks_); });
  }

 private:
  void begin_collective(std::size_t bytes_sent) {
    if (!is_running()) fail("a Communicator was used after MPI_Finalize; finish with Kermes first");
    ++traffic.collectives;
    traffic.bytes += std::int64_t(bytes_sent);
  }

  template <class T, class Call>
  void in_pieces(T* values, std::size_t count, Call const& call) const {
    std::size_t const most = piece_bytes_ / sizeof(T);
    for (std::size_t done = 0; done < count; done += most)
      check(call(values + done, int(std::min(most, count - done))));
  }

  /// Sends message_to(rank) to each rank, and receives messages of the given lengths.
  template <class MessageTo>
  std::vector<std::string> pass_messages(MessageTo const& message_to, std::vector<std::uint64_t> const& lengths) {
    std::vector<std::string> received(size_);
    std::vector<MPI_Request> requests;
    for (int other = 0; other < size_; ++other) {
      received[other].resize(lengths[other]);
      in_pieces(received[other].data(), lengths[other], [&](char* piece, int count) {
        return MPI_Irecv(piece, count, MPI_BYTE, other, 0, ranks_, &requests.emplace_back());
      });
    }
    for (int step = 0; step < size_; ++step) {
      int const other = (rank_ + step) % size_;  // so that not all begin with rank 0
      in_pieces(message_to(other).data(), message_to(other).size(), [&](char const* piece, int count) {
        return MPI_Isend(piece, count, MPI_BYTE, other, 0, ranks_, &requests.emplace_back());
      });
    }
    check(MPI_Waitall(int(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
    return received;
  }

  MPI_Comm ranks_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  std::size_t piece_bytes_;
};

}  // namespace

std::shared_ptr<Transport> mpi_transport(MPI_Comm ranks, std::size_t piece_bytes) {
  if (!is_running()) fail("MPI is not running; make a Communicator between MPI_Init and MPI_Finalize");
  if (ranks == MPI_COMM_NULL) fail("the communicator is MPI_COMM_NULL; call Kermes only on ranks that belong to one");
  int joins_two_groups = 0;
  check(MPI_Comm_test_inter(ranks, &joins_two_groups));
  if (joins_two_groups != 0) fail("the communicator is an intercommunicator; merge it with MPI_Intercomm_merge first");
  return std::make_shared<MpiTransport>(ranks, piece_bytes);
}

}  // namespace detail

Communicator communicator(MPI_Comm ranks, Split split) {
  return detail::Access::make<Communicator>(detail::mpi_transport(ranks), split);
}

}  // namespace kermes
