#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <kermes/detail/numerics/random.hpp>

#include "support/problem.hpp"

namespace kermes::test {

using Point = std::vector<double>;
using Function = std::function<Point(Point const&)>;

/// Within -1 and 1.
inline std::vector<Point> random_points(int count, int inputs, std::uint64_t seed = 0) {
  std::vector<Point> points(count, Point(inputs));
  std::uint64_t state = detail::mix(seed);
  for (Point& point : points)
    for (double& x : point) x = double(detail::mix(state++) >> 11) * 0x1p-52 - 1;
  return points;
}

struct Samples {
  Samples(std::vector<Point> points, Function const& function) : x(std::move(points)) {
    for (Point const& point : x) y.push_back(function(point));
  }

  Problem problem() const {
    Problem made{int(x[0].size()), {}, {}, weights};
    made.labels = int(y[0].size());
    for (Point const& row : x) made.x.insert(made.x.end(), row.begin(), row.end());
    for (Point const& row : y) made.y.insert(made.y.end(), row.begin(), row.end());
    made.features = features;
    made.outputs = outputs;
    return made;
  }

  std::vector<Point> x, y;
  std::vector<double> weights;
  std::vector<Feature> features;
  std::vector<Field> outputs;
};

inline Parameters smooth(Parameters parameters = {}) {
  parameters.booster = "smooth";
  return parameters;
}

/// A smooth model of some samples, trained on the device and asked on the host.
class Closure {
 public:
  explicit Closure(Samples const& samples, Parameters const& parameters = {}, std::optional<Model> const& from = {})
      : model(train(Device(), Placed(samples.problem()).data, smooth(parameters), going_on(from))),
        forest_(Kokkos::DefaultHostExecutionSpace(), model),
        predictor_(forest_.predictor()) {}

  Point operator()(Point const& x) const {
    Point values(predictor_.values());
    predictor_(x.data(), values.data());
    return values;
  }

  struct Derivatives {
    Point values, jacobian, hessians;
  };
  Derivatives derivatives(Point const& x) const {
    std::size_t const count = predictor_.values();
    Derivatives found{Point(count), Point(count * x.size()), Point(count * x.size() * x.size())};
    predictor_.with_hessian(x.data(), found.values.data(), found.jacobian.data(), found.hessians.data());
    return found;
  }

  Point bounds(Point const& x) const {
    Point values(predictor_.values()), bounds(predictor_.values());
    predictor_.with_error(x.data(), values.data(), bounds.data());
    return bounds;
  }

  double invert(Point const& guess, int input, double target, double low, double high) const {
    return predictor_.invert(guess.data(), input, target, low, high);
  }

  double rms_error(std::vector<Point> const& points, Function const& truth, int output = 0) const {
    double sum = 0;
    for (Point const& x : points) sum += std::pow((*this)(x)[output] - truth(x)[output], 2);
    return std::sqrt(sum / double(points.size()));
  }

  double share_covered(std::vector<Point> const& points, Function const& truth, int output = 0) const {
    double covered = 0;
    for (Point const& x : points) covered += std::abs((*this)(x)[output] - truth(x)[output]) <= bounds(x)[output];
    return covered / double(points.size());
  }

  SmoothTree const& tree() const { return model.smooth.trees[0]; }
  std::size_t leaves() const { return tree().leaves.size(); }

  Model const model;

 private:
  static TrainOptions<Device> going_on(std::optional<Model> const& from) {
    TrainOptions<Device> options;
    options.from = from;
    return options;
  }

  Forest<Kokkos::DefaultHostExecutionSpace> forest_;
  Predictor predictor_;
};

inline Point wave(Point const& x) { return {std::sin(3 * x[0]) * std::exp(x[1])}; }
inline Point kink(Point const& x) { return {std::abs(x[0] + 0.6 * x[1] - 0.2) + 0.3 * x[1] * x[1]}; }

}  // namespace kermes::test
