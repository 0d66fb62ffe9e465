#pragma once

#include <kermes/parameters.hpp>
#include <kermes/score.hpp>
#include <kermes/tabulate.hpp>

#include "table/block.hpp"

// The library's calls for the command and for Python, whose code does not go through the device compiler. Each brings
// arrays to where it runs, and waits for its results.
namespace kermes::jobs {

struct Place {
  /// Kokkos's default space, and otherwise its host.
  bool on_device = false;
  /// The device's stream; 0 is that of the default instance.
  std::uintptr_t stream = 0;
  /// Of the host; 0 is all.
  int threads = 0;
};

/// Whether the default space is more than the host.
bool has_device();

/// Call it before a fork. The next job starts its threads anew.
void release_threads();

/// A strided or sparse matrix, or none. One on the device needs a Place there.
struct Array {
  Matrix matrix;
  bool on_device = false;
};

struct Results {
  Output output;
  bool on_device = false;
};

struct Rows {
  Array x, y, weights, groups, row_ids, base_margins;
  FeatureList features;
  std::vector<Field> outputs;
  std::vector<std::string> classes;
  Communicator ranks;
  /// In place of the arrays, as Dataset::in_batches. A batch's arrays hold as long as its `owner`.
  int batches = 0;
  std::function<Rows(int)> read_batch = {};
  std::shared_ptr<void const> owner = {};
};

/// The training under way, for the length of one callback.
class Trainer {
 public:
  virtual ~Trainer() = default;
  /// With those of the model that it went on from.
  virtual int rounds() const = 0;
  virtual Model const& model() const = 0;
  virtual int margins() const = 0;
  /// Writes the training rows' margins as float32, one margin after the other.
  virtual void read_margins(Results const& out) const = 0;
  virtual void step(Array const& gradients, Array const& hessians) const = 0;
};

/// The callbacks are optional, and are those of TrainOptions.
struct Training {
  Parameters parameters;
  Rows rows;
  std::vector<std::pair<std::string, Rows>> validation;
  std::optional<Model> from;
  std::function<void(Trainer const&)> step;
  std::function<std::vector<Score>(Trainer const&)> more_scores;
  std::function<bool(Trainer const&, std::vector<Score> const&)> after_round;
};

Model train(Place const& place, Training const& job);
Model refit(Place const& place, Model const& model, Rows const& rows, std::optional<double> decay);
std::vector<Score> evaluate(Place const& place, Model const& model, Rows const& rows,
                            std::vector<std::string> const& metrics);
Tabulation tabulate(Place const& place, BatchFunction const& function, Box const& box,
                    std::vector<Tolerance> const& tolerances, TabulateOptions const& options);

Validity fit_validity(Place const& place, Model const& model, Rows const& rows, std::optional<double> false_alarms);
/// For each row, whether the model's validity check accepts it, and its score.
void check(Place const& place, Model const& model, Array const& x, Results const& out);

/// A model that is packed for one side, the host or the device. A `kind` is the name of a Kind.
class Packed {
 public:
  Packed(bool on_device, Model const& model, detail::Span rounds);

  std::int64_t columns(std::string const& kind) const;
  /// The narrowest that loses nothing.
  detail::Number type(std::string const& kind) const;
  /// With columns split over `ranks`, it is collective.
  void predict(Place const& place, std::string const& kind, Array const& x, Array const& base_margins,
               Results const& out, Communicator const& ranks = {}) const;

 private:
  struct Forests;
  std::shared_ptr<Forests const> forests_;
  bool is_smooth_, is_scaled_;
};

}  // namespace kermes::jobs
