#include <kermes/surrogate.hpp>

#include "model/surrogate_state.hpp"
#include "surrogate/closure_model.hpp"
#include "surrogate/learner.hpp"

namespace kermes {
namespace detail {
namespace {

Model first_checkpoint(int features, std::vector<Tolerance> const& tolerances, SurrogateOptions const& options,
                       Communicator const& ranks) {
  Model model;
  ranks.together([&] {
    model = blank_closure(features, tolerances, options.features, options.outputs);
    SurrogateState& state = model.surrogate;
    state.tolerances = tolerances;
    state.max_bytes = options.max_bytes;
    state.audit_share = options.audit_share;
    state.leaf_degree = options.leaf_degree;
    state.seed = options.seed;
    state.leaves.resize(1);
    check_surrogate_settings(state);
  });
  return model;
}

}  // namespace
}  // namespace detail

template <class Exec>
Surrogate<Exec>::Surrogate(Exec const& exec, int features, std::vector<Tolerance> const& tolerances,
                           SurrogateOptions const& options, Communicator const& ranks)
    : Surrogate(exec, detail::first_checkpoint(features, tolerances, options, ranks), ranks) {}

template <class Exec>
Surrogate<Exec>::Surrogate(Exec const& exec, Model const& checkpoint, Communicator const& ranks) {
  ranks.together([&] {
    validate(checkpoint);
    if (!checkpoint.is_checkpoint())
      detail::fail("this model is no checkpoint of a surrogate, so it has no tolerances or rows to go on from");
  });
  detail::require_agreement(checkpoint, ranks,
                            "give all the same sizes, tolerances and options, or the same checkpoint");
  // A static Surrogate may outlive Kokkos, which then can no longer free its memory.
  learner_.reset(new detail::Learner<Exec>(exec, checkpoint, ranks), [](auto const* learner) {
    if (Kokkos::is_initialized()) delete learner;
  });
}

template <class Exec>
int Surrogate<Exec>::features() const {
  return int(learner_->model().features.size());
}

template <class Exec>
int Surrogate<Exec>::outputs() const {
  return learner_->model().margins();
}

template <class Exec>
Guard Surrogate<Exec>::guard() const {
  return detail::Access::make<Guard>(learner_->tables(), features(), outputs());
}

template <class Exec>
void Surrogate<Exec>::learn(Exec const& exec) {
  learner_->learn(exec);
}

template <class Exec>
SurrogateReport Surrogate<Exec>::report(Exec const& exec) const {
  return learner_->report(exec);
}

template <class Exec>
Model Surrogate<Exec>::checkpoint(Exec const& exec) const {
  return learner_->checkpoint(exec);
}

#define KERMES_INSTANTIATE(Exec) template class Surrogate<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes
