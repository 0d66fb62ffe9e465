#pragma once

#include "cli/engine.hpp"
#include "cli/options.hpp"

namespace kermes::cli {

detail::Schema schema_of(Model const& model);

/// Reads the files that a DATA argument names, and prints each kind of warning once. All its calls are collective.
class Reader {
 public:
  /// `known` may be null. It, the options and the engine must outlive this, and what it reads.
  Reader(Options const& options, Engine const& engine, detail::Labels labels, bool ranking,
         detail::Schema const* known);

  /// One file is read whole, unless there is a budget. Otherwise the library reads the pieces as it needs them.
  Data read(std::string const& path, std::int64_t budget_mib = 0) const;

  /// Calls visit(this rank's share) for each piece of about `bytes` a rank.
  void stream(std::string const& path, std::int64_t bytes, std::function<void(detail::DataTable)> const& visit) const;

  static constexpr std::int64_t piece_bytes = 32 << 20;

 private:
  std::vector<std::string> files_of(std::string const& path) const;

  detail::TableRequest request_;
  detail::ReadTable read_;
};

}  // namespace kermes::cli
