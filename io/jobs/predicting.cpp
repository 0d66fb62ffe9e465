#include <algorithm>
#include <kermes/validity.hpp>

#include "jobs/stage.hpp"

namespace kermes::jobs {
namespace {

Kind kind_named(std::string const& name) {
  if (name == "value") return Kind::value;
  if (name == "margin") return Kind::margin;
  if (name == "leaf") return Kind::leaf;
  if (name == "shap") return Kind::shap;
  if (name == "interactions") return Kind::interactions;
  if (name == "jacobian") return Kind::jacobian;
  if (name == "error") return Kind::error;
  detail::fail("kind is '", name,
               "', but must be value, margin, leaf, shap, interactions, jacobian, error or validity");
}

template <class Exec>
constexpr bool is_device = !std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>;

template <class Exec, class Forests>
auto& forest_for(Forests& forests) {
  if constexpr (is_device<Exec>)
    return forests.device;
  else
    return forests.host;
}

}  // namespace

struct Packed::Forests {
  Forest<Kokkos::DefaultHostExecutionSpace> host;
  Forest<Kokkos::DefaultExecutionSpace> device;
  bool for_device = false;
};

Packed::Packed(bool on_device, Model const& model, detail::Span rounds)
    : is_smooth_(model.is_smooth()),
      is_scaled_(std::any_of(model.outputs.begin(), model.outputs.end(),
                             [](Field const& output) { return !output.scaling.is_identity(); })) {
  auto forests = std::make_shared<Forests>();
  on_stage({on_device, 0, 1}, [&](auto& stage) {
    using Exec = typename std::decay_t<decltype(stage)>::Space;
    forest_for<Exec>(*forests) = Forest<Exec>(stage.exec(), model, {int(rounds.begin), int(rounds.end)});
    forests->for_device = is_device<Exec>;
  });
  forests_ = std::move(forests);
}

std::int64_t Packed::columns(std::string const& kind) const {
  return forests_->for_device ? forests_->device.columns(kind_named(kind)) : forests_->host.columns(kind_named(kind));
}

// The margins of boosted trees are float32, but a scaled output or a node's number may not fit one.
detail::Number Packed::type(std::string const& name) const {
  Kind const kind = kind_named(name);
  bool const is_double =
      is_smooth_ || kind == Kind::jacobian || kind == Kind::leaf || (kind == Kind::value && is_scaled_);
  return is_double ? detail::Number::float64 : detail::Number::float32;
}

void Packed::predict(Place const& place, std::string const& kind, Array const& x, Array const& base_margins,
                     Results const& out, Communicator const& ranks) const {
  on_stage(place, [&](auto& stage) {
    using Exec = typename std::decay_t<decltype(stage)>::Space;
    PredictOptions options{kind_named(kind), {}, ranks};
    Matrix rows;
    Output room = out.output;
    ranks.together([&] {
      rows = stage.matrix(x);
      options.base_margins = stage.matrix(base_margins);
      room = stage.room_for(out);
    });
    kermes::predict(stage.exec(), forest_for<Exec>(*forests_), rows, room, options);
    stage.deliver();
  });
}

void check(Place const& place, Model const& model, Array const& x, Results const& out) {
  on_stage(place, [&](auto& stage) {
    Domain const domain(stage.exec(), model);
    check_rows(stage.exec(), domain, stage.matrix(x), stage.room_for(out));
    stage.deliver();
  });
}

}  // namespace kermes::jobs
