#include <hdf5.h>

#include <csignal>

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
    case Command::convert: convert(options, ranks); break;
    case Command::inspect: inspect(options, ranks); break;
    case Command::help: write_all("", options.help, ranks); break;
  }
  return 0;
}

}  // namespace
}  // namespace kermes::cli

int main(int argc, char** argv) {
  using namespace kermes::cli;
  std::signal(SIGXFSZ, SIG_IGN);  // so that a quota gives an error, and the temporary file is removed
  World const world;
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // or, after a damaged file, HDF5 complains at exit
  try {
    return run(parse_options(argc, argv), world);
  } catch (std::bad_alloc const&) {
    world.report_failure("out of host memory; use fewer rows or features, or more machines");
    return 1;
  } catch (std::exception const& error) {
    world.report_failure(printable(error.what()));
    return dynamic_cast<UsageError const*>(&error) ? 2 : 1;
  }
}
