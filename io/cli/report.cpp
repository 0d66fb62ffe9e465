#include "cli/report.hpp"

#include <fstream>
#include <iomanip>
#include <nlohmann/json.hpp>

#include "cli/output.hpp"
#include "table/agreement.hpp"

namespace kermes::cli {
namespace {

/// The most host memory that this process has held. getrusage would also count that of its parent.
std::int64_t peak_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  std::int64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

}  // namespace

void Report::finish_reading(std::int64_t rows) {
  rows_ = rows;
  read_peak_bytes_ = peak_bytes();
  traffic_ = engine_.ranks().traffic();
  read_seconds_ = clock_.seconds();
}

void Report::add_scores(std::vector<Score> const& scores) {
  for (Score const& score : scores) scores_[score.set][score.metric].push_back(score.value);
}

void Report::finish_work(std::string name) {
  work_name_ = std::move(name);
  work_seconds_ = clock_.seconds() - read_seconds_;
  Traffic const all = engine_.ranks().traffic();
  traffic_ = {all.collectives - traffic_.collectives, all.bytes - traffic_.bytes};
}

void Report::write(std::string const& path, Model const& model) const {
  if (path.empty()) return;
  Communicator const& ranks = engine_.ranks();
  nlohmann::json report;
  report["read_s"] = read_seconds_;
  report[work_name_] = work_seconds_;
  report["total_s"] = clock_.seconds();
  report["read_peak_bytes"] = detail::largest_of_all(ranks, read_peak_bytes_);
  report["peak_bytes"] = detail::largest_of_all(ranks, peak_bytes());
  report["collectives"] = traffic_.collectives;
  report["bytes"] = detail::largest_of_all(ranks, traffic_.bytes);
  report["ranks"] = ranks.size();
  report["threads"] = engine_.workers().count;
  report["backend"] = engine_.backend();
  report["rows"] = rows_;
  report["features"] = model.features.size();
  report["rounds"] = model.rounds();
  report["model_hash"] = hash_text(model);
  if (!scores_.empty()) report["scores"] = scores_;
  write_all(path, report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n', ranks);
}

std::string hash_text(Model const& model) {
  return detail::text(std::hex, std::setfill('0'), std::setw(16), content_hash(model));
}

}  // namespace kermes::cli
