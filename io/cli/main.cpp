#include <hdf5.h>

#include <csignal>
#include <optional>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/world.hpp"

namespace kermes::cli {
namespace {

int run(Options const& options, World const& world) {
  Communicator const ranks = world.communicator(options.split);
  auto const engine = [&] { return Engine(ranks, options.threads, world.ranks_on_this_machine()); };
  switch (options.command) {
    case Command::train: return train(options, engine());
    case Command::predict: predict(options, engine()); break;
    case Command::eval: eval(options, engine()); break;
    case Command::fit_validity: fit_validity(options, engine()); break;
    case Command::convert: convert(options); break;
    case Command::inspect: inspect(options); break;
    case Command::help: write_all("", options.help, ranks); break;
  }
  return 0;
}

}  // namespace
}  // namespace kermes::cli

int main(int argc, char** argv) {
  using namespace kermes::cli;
  std::signal(SIGXFSZ, SIG_IGN);  // so that a quota gives an error, and the temporary file is removed
  std::optional<World> world;
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // or, after a damaged file, HDF5 complains at exit
  try {
    Options const options = parse_options(argc, argv);
    Command const command = options.command;
    return run(options,
               world.emplace(command != Command::convert && command != Command::inspect && command != Command::help));
  } catch (std::exception const& error) {
    if (!world) world.emplace(false);
    bool const is_memory = dynamic_cast<std::bad_alloc const*>(&error) != nullptr;
    world->report_failure(is_memory ? "out of host memory; use fewer rows or features, or more machines"
                                    : printable(error.what()));
    return dynamic_cast<UsageError const*>(&error) ? 2 : 1;
  }
}
