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
  if (name == "jacobian") return Kind::jacobian;
  if (name == "error") return Kind::error;
  detail::fail("kind is '", name, "', but must be value, margin, leaf, shap, jacobian, error or validity");
}

}  // namespace

struct Packed::Forests {
  std::pair<Forest<Kokkos::DefaultHostExecutionSpace>, Forest<Kokkos::DefaultExecutionSpace>> sides;
  bool for_device = false;

  template <class Exec>
  static constexpr int side = std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace> ? 0 : 1;
};

Packed::Packed(bool on_device, Model const& model, detail::Span rounds)
    : is_smooth_(model.is_smooth()),
      is_scaled_(std::any_of(model.outputs.begin(), model.outputs.end(),
                             [](Field const& output) { return !output.scaling.is_identity(); })) {
  auto forests = std::make_shared<Forests>();
  on_stage({on_device, 0, 1}, [&](auto& stage) {
    using Exec = typename std::decay_t<decltype(stage)>::Space;
    std::get<Forests::side<Exec>>(forests->sides) = {stage.exec(), model, {int(rounds.begin), int(rounds.end)}};
    forests->for_device = Forests::side<Exec> == 1;
  });
  forests_ = std::move(forests);
}

std::int64_t Packed::columns(std::string const& kind) const {
  auto const& [host, device] = forests_->sides;
  return forests_->for_device ? device.columns(kind_named(kind)) : host.columns(kind_named(kind));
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
    kermes::predict(stage.exec(), std::get<Forests::side<Exec>>(forests_->sides), rows, room, options);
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
