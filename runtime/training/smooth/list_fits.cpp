#include <deque>

#include "smooth/hold_out.hpp"
#include "smooth/solve_lists.hpp"
#include "smooth/sum_moments.hpp"
#include "training/smooth/list_scanner.hpp"

namespace kermes::detail {

/// As many lists as fit the work arrays, solved together.
template <class Exec>
class ListScanner<Exec>::Batch {
 public:
  /// Takes lists from `next` on, and advances it.
  Batch(ListScanner& scanner, RowLists const& lists, Basis const& basis, std::vector<Extent> const& extents, int& next)
      : scanner_(scanner), exec_(scanner.exec_), table_(scanner.table_), lists_(lists), extents_(extents) {
    for (; next < lists.size() && 8 * (sum_count_ + factor_count_) < Strips<Exec>::batch_bytes; ++next)
      if (lists.counts[next] > 0) add_list(next, basis);
    place_basis(basis);
    std::size_t const count = problems_.size(), outputs = table_.outputs;
    make_room(exec_, "kermes::moments", scanner.sums_, sum_count_);
    make_room(exec_, "kermes::cholesky_factors", scanner.cholesky_, factor_count_);
    batch_.problems = keep(problems_);
    batch_.frames = keep(frames_);
    batch_.sums = scanner.sums_.data();
    batch_.cholesky = scanner.cholesky_.data();
    batch_.inverse_pivots = room<double>(term_count_);
    batch_.coefficients = room<double>(term_count_ * outputs);
    batch_.projections = room<double>(term_count_ * outputs);
    batch_.squares = room<double>(count * max_grades * outputs);
    batch_.residual_limits = room<double>(count * outputs);
    batch_.weights = room<double>(count);
    batch_.needs_refinement = room<std::int32_t>(count);
    placed_blocks_ = keep(blocks_);
  }
  Batch(Batch const&) = delete;
  ~Batch() { wait_for(exec_); }

  void solve(bool always_refines) {
    for (bool const refines : {false, true}) {
      sum(refines ? Moments::residuals : Moments::labels);
      for_each_team(exec_, "kermes::solve_lists", std::int64_t(problems_.size()),
                    SolveLists<Exec>{batch_, table_.outputs, refines, always_refines});
    }
    squares_ = to_host(exec_, batch_.squares, problems_.size() * max_grades * table_.outputs);
    weights_ = to_host(exec_, batch_.weights, problems_.size());
  }

  void report(FitRequest const& request) {
    bool const of_leaves = request.scrutiny == Scrutiny::leaf;
    std::vector<Solution> solutions;
    std::vector<ListBlock> blocks;
    std::vector<bool> is_held_out;
    for (int at = 0; at < int(problems_.size()); ++at) {
      int const list = list_of_[at];
      solutions.push_back({list, problems_[at].terms, problems_[at].grades, lists_.counts[list], extents_of(list),
                           weights_[at], squares_.data() + std::size_t(at) * max_grades * table_.outputs});
      is_held_out.push_back(of_leaves || (request.scrutiny == Scrutiny::node && request.needs_held_out(solutions[at])));
      if (is_held_out[at]) add_blocks(lists_, list, at, blocks);
    }
    if (request.scrutiny != Scrutiny::candidate) hold_out(blocks, of_leaves);
    for (std::size_t at = 0; at < problems_.size(); ++at) {
      Solution& solution = solutions[at];
      ListProblem const& problem = problems_[at];
      if (is_held_out[at]) {
        solution.losses = losses_.data() + at * max_grades * table_.outputs;
        solution.worst = worst_.data() + at * max_grades * table_.outputs;
      }
      if (of_leaves) {
        double* const factor = cholesky_.data() + problem.first_factor;
        solution.projections = projections_.data() + problem.first_term * table_.outputs;
        solution.remainders = remainders_.data() + problem.first_term;
        solution.cholesky = factor;
        solution.stride = problem.stride;
        solution.to_coefficients = [=](int terms, double* b) {
          solve_triangle<false>(factor, problem.stride, terms, b);
        };
      }
      request.take(solution);
    }
  }

  Probes probe() {
    ListProblem const& problem = problems_[0];
    int const line = 4 * problem.residual_groups(), axes = table_.axes;
    Probes probes{std::vector<double>(Probes::max_power * axes * problem.terms)};
    for (int output = 0; output < table_.outputs; ++output)
      for (int power = 1; power <= Probes::max_power; ++power) {
        sum(Moments::probes, output, power);
        auto const sums = to_host(exec_, batch_.sums, axes * line);
        for (int at = 0; at < axes * problem.terms; ++at) {
          double const value = double(sums[at / problem.terms * line + at % problem.terms]) * problem.unit;
          probes.strengths[(power - 1) * axes * problem.terms + at] += value * value / weights_[0];
        }
      }
    return probes;
  }

 private:
  Extent const* extents_of(int list) const {
    return extents_.data() + std::size_t(list) * (table_.weight_column() + 1);
  }

  template <class T>
  T* room(std::size_t count) {
    auto const& words = arrays_.emplace_back(scanner_.zeros(divide_up<std::size_t>(count * sizeof(T), 8)));
    return reinterpret_cast<T*>(words.data());
  }

  template <class T>
  T const* keep(std::vector<T> const& values) {
    T* const kept = room<T>(values.size());
    copy<typename Exec::memory_space, Kokkos::HostSpace>(exec_, kept, values.data(), values.size());
    wait_for(exec_);
    return kept;
  }

  void add_list(int list, Basis const& basis) {
    auto const rows = double(lists_.counts[list]);
    Basis::Products const& products = basis.products();
    Extent const* const extents = extents_of(list);
    ListProblem problem{};
    problem.grades = basis.grades_for(lists_.counts[list]);
    problem.terms = basis.grade_ends()[problem.grades - 1];
    problem.first_group = products.group_ends[problem.grades - 1];
    problem.groups = products.group_ends[problem.grades] - problem.first_group;
    problem.first_entry = products.entry_ends[problem.grades - 1];
    problem.stride = divide_up(problem.terms, +SolveLists<Exec>::strip) * SolveLists<Exec>::strip;
    problem.unit = power_of_two(max(exponent_of(rows), 19) - 61);  // so that no sum overflows
    problem.noise = problem.unit * square_root(rows);
    problem.rows = rows;
    problem.inverse_root_weight = 1 / extents[table_.weight_column()].high;
    int const lines = lists_.size() == 1 ? max(table_.outputs, table_.axes) : table_.outputs;  // room for probes
    problem.first_sum =
        std::exchange(sum_count_, sum_count_ + 4 * (lines * problem.residual_groups() + problem.groups));
    problem.first_factor = std::exchange(factor_count_, factor_count_ + problem.terms * problem.stride);
    problem.first_term = std::exchange(term_count_, term_count_ + problem.terms);
    for (int column = 0; column < table_.weight_column(); ++column)
      frames_.push_back({extents[column].center(), 1 / usable_radius(extents[column])});
    add_blocks(lists_, list, int(problems_.size()), blocks_);
    problems_.push_back(problem);
    list_of_.push_back(list);
  }

  void place_basis(Basis const& basis) {
    std::vector<TermFactors> factors;
    std::vector<std::uint8_t> by_degree;
    for (SmoothTerm const& term : basis.terms())
      factors.push_back({std::uint8_t(term.parent), std::uint8_t(1 + term.input)});
    for (int degree = 0; degree <= max_leaf_degree; ++degree) {
      for (int term = 0; term < basis.size(); ++term)
        if (basis.degree(term) == degree) by_degree.push_back(std::uint8_t(term));
      batch_.degree_ends[degree] = int(by_degree.size());
    }
    std::copy(basis.grade_ends().begin(), basis.grade_ends().end(), batch_.grade_ends);
    batch_.factors = keep(factors);
    batch_.terms_by_degree = keep(by_degree);
    batch_.groups = keep(basis.products().groups);
    batch_.product_of_entry = keep(basis.products().of_entry);
  }

  void sum(Moments moments, int output = 0, int power = 0) {
    SumListMoments<Exec> kernel{table_, batch_, placed_blocks_, 1, moments, output, power};
    for (ListProblem const& problem : problems_) {
      int const groups =
          kernel.residual_lines() * problem.residual_groups() + (moments == Moments::labels ? problem.groups : 0);
      kernel.teams_per_block = max(kernel.teams_per_block, divide_up(groups, +kernel.groups_per_team));
    }
    for_each(exec_, "kermes::fill", sum_count_, Fill<std::int64_t>{batch_.sums, 0});
    for_each_team(exec_, "kermes::sum_smooth_moments", std::int64_t(blocks_.size()) * kernel.teams_per_block, kernel);
    scanner_.combiner_(exec_, Combine::sum, batch_.sums, sum_count_);
  }

  void hold_out(std::vector<ListBlock> const& blocks, bool of_leaves) {
    auto const losses = scanner_.zeros(squares_.size()), worst = scanner_.zeros(squares_.size());
    auto const remainders = scanner_.zeros(of_leaves ? 2 * term_count_ : 0);
    for_each_team(exec_, "kermes::hold_out", std::int64_t(blocks.size()),
                  HoldOut<Exec>{table_, batch_, keep(blocks), losses.data(), worst.data(),
                                of_leaves ? remainders.data() : nullptr});
    auto const sums = scanner_.sums_of(losses);
    for (std::size_t at = 0; at < sums.size(); ++at)
      losses_.push_back(double(sums[at]) / loss_resolution * squares_[at]);
    worst_ = scanner_.maxima_of(worst);
    if (!of_leaves) return;
    remainders_ = scanner_.extents_of(remainders);
    cholesky_ = to_host(exec_, batch_.cholesky, factor_count_);
    projections_ = to_host(exec_, batch_.projections, term_count_ * table_.outputs);
  }

  ListScanner& scanner_;
  Exec const& exec_;
  SmoothTable table_;
  RowLists const& lists_;
  std::vector<Extent> const& extents_;
  std::int64_t sum_count_ = 0, factor_count_ = 0, term_count_ = 0;
  std::vector<ListProblem> problems_;
  std::vector<int> list_of_;
  std::vector<Frame> frames_;
  std::vector<ListBlock> blocks_;
  std::deque<Array<std::int64_t, Exec>> arrays_;
  ListBlock const* placed_blocks_ = nullptr;
  FitBatch batch_{};
  std::vector<double> squares_, weights_, losses_, worst_, cholesky_, projections_;
  std::vector<Extent> remainders_;
};

template <class Exec>
void ListScanner<Exec>::fit(RowLists const& lists, Basis const& basis, FitRequest const& request) {
  Region const region("kermes::fit_lists");
  std::vector<Extent> const boxes = extents(lists);
  for (int next = 0; next < lists.size();) {
    Batch batch(*this, lists, basis, boxes, next);
    batch.solve(request.scrutiny == Scrutiny::leaf);
    batch.report(request);
  }
}

template <class Exec>
Probes ListScanner<Exec>::probe(RowLists const& list, Basis const& basis) {
  Region const region("kermes::probe_terms");
  std::vector<Extent> const box = extents(list);
  int next = 0;
  Batch batch(*this, list, basis, box, next);
  batch.solve(false);
  return batch.probe();
}

#define KERMES_INSTANTIATE(Exec)                                                          \
  template void ListScanner<Exec>::fit(RowLists const&, Basis const&, FitRequest const&); \
  template Probes ListScanner<Exec>::probe(RowLists const&, Basis const&);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
