#include "inference/shap.hpp"
#include "prediction/forest_storage.hpp"
#include "prediction/shap_compiler.hpp"

namespace kermes::detail {
namespace {

template <class Exec>
ShapProgram program_of(Exec const& exec, ForestStorage<Exec> const& forest, bool interactions) {
  std::lock_guard const lock(forest.changing);
  std::optional<ShapProgram>& program = forest.shap_programs[interactions];
  if (program) return *program;
  Region const region("kermes::prepare_shap");
  ShapCompiler const compiler(forest.shap, forest.inputs, forest.trees.features, forest.trees.margins, interactions);
  program = compiler.placed([&](auto const& values) { return forest.keep(exec, values); });
  wait_for(exec);
  return *program;
}

}  // namespace

template <class Exec>
void explain(Exec const& exec, ForestStorage<Exec> const& forest, Batch const& batch, Kind kind) {
  Explain<Exec> const kernel{batch, program_of(exec, forest, kind == Kind::interactions)};
  for_each_team(exec, "kermes::shap", kernel.teams(), kernel);
}

#define KERMES_INSTANTIATE(Exec) template void explain(Exec const&, ForestStorage<Exec> const&, Batch const&, Kind);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
