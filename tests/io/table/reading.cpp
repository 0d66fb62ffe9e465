#include "io/table/reading.hpp"

#include <unistd.h>

#include <condition_variable>
#include <fstream>
#include <future>

#include "collectives/transport.hpp"
#include "table/names.hpp"

namespace kermes::testing_tables {
namespace {

using detail::Block;
using detail::DataTable;
using Messages = std::vector<std::string>;

/// Where threads that play ranks meet.
class Meeting {
 public:
  explicit Meeting(int ranks) : arriving_(ranks) {}
  int size() const { return int(arriving_.size()); }

  Messages gather(int rank, std::string const& mine) {
    std::unique_lock lock(mutex_);
    arriving_[rank] = mine;
    int const turn = arrivals_++ / size();
    if (arrivals_ % size() == 0) complete_ = arriving_;
    all_here_.notify_all();
    if (!all_here_.wait_for(lock, std::chrono::seconds(60), [&] { return arrivals_ / size() > turn; }))
      throw std::logic_error("a rank waits alone");
    return complete_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable all_here_;
  Messages arriving_, complete_;
  int arrivals_ = 0;
};

class ThreadTransport : public detail::Transport {
 public:
  ThreadTransport(Meeting& meeting, int rank) : meeting_(meeting), rank_(rank) {}
  int rank() const override { return rank_; }
  int size() const override { return meeting_.size(); }
  bool takes_device_memory(std::string_view /*backend*/) const override { return false; }
  Messages gather(std::string const& mine) override { return meeting_.gather(rank_, mine); }
  Messages exchange(Messages const& /*to_rank*/) override { throw std::logic_error("readers exchange nothing"); }
  void broadcast(std::string& bytes, int root) override { bytes = gather(bytes)[root]; }
  void combine(detail::Combine how, std::int64_t* values, std::size_t count) override {
    fold(how, size(), values, count);
  }
  void sum_over_lower_ranks(std::int64_t* values, std::size_t count) override {
    fold(detail::Combine::sum, rank_, values, count);
  }

 private:
  void fold(detail::Combine how, int ranks, std::int64_t* values, std::size_t count) {
    Messages const all = gather({reinterpret_cast<char*>(values), count * sizeof *values});
    std::fill_n(values, count, how == detail::Combine::sum ? 0 : INT64_MIN);
    for (int r = 0; r < ranks; ++r)
      for (std::size_t i = 0; i < count; ++i) {
        std::int64_t value = 0;
        all[r].copy(reinterpret_cast<char*>(&value), sizeof value, i * sizeof value);
        values[i] = how == detail::Combine::sum ? values[i] + value : std::max(values[i], value);
      }
  }

  Meeting& meeting_;
  int rank_;
};

void run_threads(int count, std::function<void(int)> const& work) {
  std::vector<std::future<void>> threads(count);
  for (int i = 0; i < count; ++i) threads[i] = std::async(std::launch::async, work, i);
}

std::string value_text(Block const& block, std::int64_t i) {
  if (block.type() == detail::Number::int64) return std::to_string(block.data<std::int64_t>()[i]);
  return std::isnan(block.get(i)) ? "_" : detail::text(block.get(i));
}

std::string row_text(Block const& block, std::int64_t row) {
  std::string text;
  for (std::int64_t k = 0; k < block.columns(); ++k) text += ' ' + value_text(block, row * block.columns() + k);
  return text;
}

std::string features_text(DataTable const& table, std::int64_t row) {
  if (!table.x_offsets) return row_text(table.x, row);
  Messages cells(table.own_features.size(), "_");
  auto const* offsets = table.x_offsets.data<std::int64_t>();
  for (std::int64_t i = offsets[row]; i < offsets[row + 1]; ++i)
    cells.at(table.x_indices.data<std::int32_t>()[i]) = value_text(table.x, i);
  std::string text;
  for (std::string const& cell : cells) text += ' ' + cell;
  return text;
}

Seen joined(std::vector<DataTable> const& shares, Split split) {
  Seen seen{"", shares[0].schema, shares[0].warnings, shares[0].x.type() == detail::Number::float64};
  for (std::size_t r = 0; r < (split == Split::rows ? shares.size() : 1); ++r)
    for (std::int64_t row = 0; row < shares[r].rows; ++row) {
      DataTable const& table = shares[r];
      if (!seen.rows.empty()) seen.rows += ';';
      for (DataTable const& holder : shares)
        if (split == Split::columns || &holder == &table) seen.rows += features_text(holder, row);
      for (Block const* block : {&table.y, &table.weights, &table.groups, &table.row_ids, &table.base_margins})
        if (*block) seen.rows += " |" + row_text(*block, row);
    }
  seen.rows.erase(0, 1);
  return seen;
}

std::string schema_text(Schema const& schema) {
  std::string text = testing::PrintToString(schema.classes);
  text += std::to_string(schema.features.size());
  for (auto const& [j, feature] : schema.features.stored())
    if (!feature.is_blank())
      text += detail::text(j, feature.name, feature.categorical ? testing::PrintToString(feature.categories) : ",");
  return text;
}

}  // namespace

std::vector<std::string> Seen::feature_names() const {
  Messages names;
  for (Feature const& feature : schema.features) names.push_back(feature.name);
  return names;
}

DataFile::DataFile(std::string const& bytes) : path_(testing::TempDir() + "kermes-table-XXXXXX") {
  close(mkstemp(path_.data()));
  std::ofstream(path_, std::ios::binary) << bytes;
}

DataFile::~DataFile() { std::remove(path_.c_str()); }

std::vector<DataTable> read_on_ranks(std::string const& path, TableRequest const& request, int ranks, Split split) {
  Meeting meeting(ranks);
  std::vector<DataTable> shares(ranks);
  Messages errors(ranks);
  run_threads(ranks, [&](int rank) {
    TableRequest own = request;
    own.ranks = detail::Access::make<Communicator>(std::make_shared<ThreadTransport>(meeting, rank), split);
    try {
      shares[rank] = detail::read_table(path, own);
    } catch (std::exception const& error) {
      errors[rank] = error.what();
    }
  });
  EXPECT_THAT(errors, testing::Each(errors[0]));
  if (!errors[0].empty()) throw Error(errors[0]);
  for (DataTable const& share : shares) EXPECT_EQ(schema_text(share.schema), schema_text(shares[0].schema));
  return shares;
}

Seen read_path(std::string const& path, TableRequest const& request) {
  auto const outcome = [&](int ranks, int threads, Split split) -> std::string {
    TableRequest threaded = request;
    threaded.workers = {threads, run_threads};
    try {
      Seen const seen = joined(read_on_ranks(path, threaded, ranks, split), split);
      return seen.rows + schema_text(seen.schema);
    } catch (Error const& error) {
      return error.what();
    }
  };
  std::string const alone = outcome(1, 1, Split::rows);
  EXPECT_EQ(outcome(1, 5, Split::rows), alone);
  EXPECT_EQ(outcome(2, 1, Split::rows), alone);
  EXPECT_EQ(outcome(7, 2, Split::rows), alone);
  EXPECT_EQ(outcome(3, 2, Split::columns), alone);
  return read_alone(path, request);
}

Seen read_alone(std::string const& path, TableRequest const& request) {
  return joined(read_on_ranks(path, request, 1, Split::rows), Split::rows);
}

Seen read(std::string const& bytes, TableRequest const& request) {
  SCOPED_TRACE(bytes.substr(0, 200));
  return read_path(DataFile(bytes).path(), request);
}

TableRequest training(std::string const& label, Labels labels) {
  TableRequest request;
  request.columns.label = label;
  request.labels = labels;
  return request;
}

TableRequest prediction(Schema const& known) {
  TableRequest request = training("", Labels::unused);
  request.known = &known;
  return request;
}

}  // namespace kermes::testing_tables
