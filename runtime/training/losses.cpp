#include "training/losses.hpp"

#include <algorithm>
#include <string_view>

#include "metrics/metrics.hpp"
#include "objectives/objectives.hpp"
#include "parameters/nearest_name.hpp"
#include "parameters/number_text.hpp"
#include "parameters/objective_names.hpp"

namespace kermes::detail {
namespace {

struct ObjectiveEntry {
  std::string_view name;
  Loss loss;
  Link link;
  std::string_view metric;
};

constexpr ObjectiveEntry objectives[] = {
    {"reg:squarederror", Loss::squared, Link::identity, "rmse"},
    {"reg:squaredlogerror", Loss::squared_log, Link::identity, "rmsle"},
    {"reg:pseudohubererror", Loss::pseudo_huber, Link::identity, "mphe"},
    {"reg:absoluteerror", Loss::absolute, Link::identity, "mae"},
    {"reg:quantileerror", Loss::quantile, Link::sorted, "quantile"},
    {"reg:expectileerror", Loss::expectile, Link::expectiles, "expectile"},
    {"reg:logistic", Loss::logistic, Link::sigmoid, "rmse"},
    {"reg:gamma", Loss::gamma, Link::exp, "gamma-deviance"},
    {"reg:tweedie", Loss::tweedie, Link::exp, "tweedie-nloglik"},
    {"count:poisson", Loss::poisson, Link::exp, "poisson-nloglik"},
    {"binary:logistic", Loss::logistic, Link::sigmoid, "logloss"},
    {"binary:logitraw", Loss::logistic, Link::identity, "logloss"},
    {"binary:hinge", Loss::hinge, Link::step, "error"},
    {"multi:softprob", Loss::softmax, Link::softmax, "mlogloss"},
    {"multi:softmax", Loss::softmax, Link::argmax, "mlogloss"},
    {"survival:aft", Loss::aft, Link::exp, "aft-nloglik"},
    {"survival:cox", Loss::cox, Link::exp, "cox-nloglik"},
    {"rank:ndcg", Loss::rank_ndcg, Link::identity, "ndcg"},
    {"rank:map", Loss::rank_map, Link::identity, "map"},
    {"rank:pairwise", Loss::rank_pairwise, Link::identity, "ndcg"},
    {"custom", Loss::custom, Link::identity, "rmse"},
};

/// What may follow a metric's name after '@'.
enum class Option { none, threshold, power, share, cutoff };
/// How many margins a metric can judge.
enum class Takes { any, one, several };

struct MetricEntry {
  std::string_view name;
  Measure measure;
  Takes takes = Takes::any;
  Option option = Option::none;
};

constexpr MetricEntry metrics[] = {
    {"rmse", Measure::rmse},
    {"rmsle", Measure::rmsle},
    {"mae", Measure::mae},
    {"mape", Measure::mape},
    {"mphe", Measure::mphe},
    {"logloss", Measure::logloss},
    {"error", Measure::error, Takes::any, Option::threshold},
    {"poisson-nloglik", Measure::poisson},
    {"gamma-nloglik", Measure::gamma},
    {"gamma-deviance", Measure::gamma_deviance},
    {"tweedie-nloglik", Measure::tweedie, Takes::any, Option::power},
    {"quantile", Measure::quantile},
    {"expectile", Measure::expectile},
    {"merror", Measure::merror, Takes::several},
    {"mlogloss", Measure::mlogloss, Takes::several},
    {"aft-nloglik", Measure::aft, Takes::one},
    {"interval-regression-accuracy", Measure::interval_accuracy, Takes::one},
    {"cox-nloglik", Measure::cox, Takes::one},
    {"auc", Measure::auc},
    {"aucpr", Measure::aucpr},
    {"ams", Measure::ams, Takes::one, Option::share},
    {"ndcg", Measure::ndcg, Takes::one, Option::cutoff},
    {"map", Measure::map, Takes::one, Option::cutoff},
    {"pre", Measure::precision, Takes::one, Option::cutoff},
};

template <class Entry, std::size_t Count>
Entry const& find_entry(Entry const (&entries)[Count], std::string_view name, char const* parameter) {
  std::vector<std::string> known;
  for (auto const& entry : entries) {
    if (entry.name == name) return entry;
    known.emplace_back(entry.name);
  }
  fail("unknown ", parameter, " '", name,
       "': ", suggestion(std::string(name), known, "choose one of " + listed(known)));
}

std::vector<double> checked_alphas(std::vector<double> const& alphas, char const* parameter, std::string const& user) {
  if (alphas.empty() || !std::is_sorted(alphas.begin(), alphas.end()) || alphas.front() < 0 || alphas.back() > 1)
    fail(user, " needs ", parameter, ": one or more values from 0 to 1, in ascending order");
  return alphas;
}

RankingSettings ranking_settings(Parameters const& parameters) {
  RankingSettings ranking;
  ranking.top_pairs = parameters.lambdarank_pair_method == "topk";
  if (!ranking.top_pairs) ranking.pairs = 1;
  if (parameters.lambdarank_num_pair_per_sample > 0) ranking.pairs = parameters.lambdarank_num_pair_per_sample;
  ranking.normalise_queries = parameters.lambdarank_normalization;
  ranking.normalise_scores = parameters.lambdarank_score_normalization;
  ranking.unbiased = parameters.lambdarank_unbiased;
  ranking.bias_norm = parameters.lambdarank_bias_norm;
  ranking.exponential_gain = parameters.ndcg_exp_gain;
  ranking.seed = parameters.seed;
  return ranking;
}

LossSettings settings_of(Parameters const& parameters, std::string const& name, Link link, int margins) {
  LossSettings settings;
  settings.name = name;
  settings.link = link;
  settings.margins = margins;
  settings.base_score = parameters.base_score;
  settings.positive_weight = float(parameters.scale_pos_weight);
  settings.absolute_hessian = parameters.softmax_hessian == "absolute";
  settings.huber_slope = float(parameters.huber_slope);
  settings.tweedie_power = float(parameters.tweedie_variance_power);
  settings.poisson_step = float(parameters.max_delta_step.value_or(0.7));
  if (parameters.aft_loss_distribution == "logistic") settings.aft.noise = Noise::logistic;
  if (parameters.aft_loss_distribution == "extreme") settings.aft.noise = Noise::extreme;
  settings.aft.scale = parameters.aft_loss_distribution_scale;
  settings.ranking = ranking_settings(parameters);
  return settings;
}

double parse_option(MetricEntry const& entry, std::string const& name, std::string_view digits) {
  double const value = number_from<double>(digits).value_or(NAN);
  auto const require = [&](bool holds, char const* what) {
    if (!holds) fail("eval_metric is '", name, "', but ", entry.name, " takes ", what, " after '@'");
  };
  switch (entry.option) {
    case Option::none: require(false, "nothing"); break;
    case Option::threshold: require(std::isfinite(value), "a finite threshold"); break;
    case Option::power: require(value >= 1 && value < 2, "a power from 1 to below 2"); break;
    case Option::share: require(value >= 0 && value <= 1, "a share from 0 to 1"); break;
    case Option::cutoff: require(value >= 1 && value <= INT32_MAX && value == int(value), "a whole number from 1");
  }
  return value;
}

/// Reads NAME[@OPTION][-].
MetricChoice choose_metric(std::string const& name, Parameters const& parameters, Link link, int margins) {
  std::string_view rest = name;
  MetricChoice choice;
  choice.minus = !rest.empty() && rest.back() == '-';
  if (choice.minus) rest.remove_suffix(1);
  std::size_t const at = rest.find('@');
  auto const& entry = find_entry(metrics, rest.substr(0, at), "eval_metric");
  if (choice.minus && entry.option != Option::cutoff)
    fail("eval_metric is '", name, "', but ", entry.name, " takes no '-'");
  if (entry.option == Option::power) choice.option = parameters.tweedie_variance_power;
  if (at != std::string_view::npos) choice.option = parse_option(entry, name, rest.substr(at + 1));
  if (entry.takes == (margins == 1 ? Takes::several : Takes::one))
    fail("the metric ", name, " needs a model with ", margins == 1 ? "a margin for each class" : "one output",
         ", but this one has ", margins);

  choice.measure = entry.measure;
  choice.settings = settings_of(parameters, "the metric " + name, link, margins);
  return choice;
}

/// The link to apply before measuring, which is not always the model's.
Link link_for(Measure measure, Parameters const& parameters, Link link) {
  bool const takes_margins = measure == Measure::aft || measure == Measure::interval_accuracy ||
                             measure == Measure::cox || measure == Measure::merror;
  if (takes_margins) return Link::identity;
  if (link == Link::argmax || (link == Link::identity && measure == Measure::mlogloss)) return Link::softmax;
  return measure == Measure::logloss && parameters.objective == "binary:logitraw" ? Link::sigmoid : link;
}

/// A Poisson, gamma or Tweedie model of shifted or transformed labels has a likelihood only on that scale.
bool is_likelihood_of_coded_labels(Measure measure, Link link, OutputUnits const& units) {
  bool const is_likelihood = measure == Measure::poisson || measure == Measure::gamma ||
                             measure == Measure::gamma_deviance || measure == Measure::tweedie;
  return is_likelihood && link == Link::exp &&
         std::any_of(units.scalings.begin(), units.scalings.end(), [](Scaling const& scaling) {
           return scaling.transform != Transform::none || scaling.offset != 0 || scaling.scale < 0;
         });
}

}  // namespace

template <class Exec>
std::unique_ptr<Objective<Exec>> make_objective(Exec const& exec, Parameters const& parameters,
                                                Targets<Exec> const& targets) {
  auto const& [name, loss, link, metric] = find_entry(objectives, parameters.objective, "objective");
  LossSettings settings = settings_of(parameters, parameters.objective, link, parameters.num_class);
  if (settings.positive_weight != 1 && loss != Loss::squared && loss != Loss::logistic && loss != Loss::gamma)
    fail(name, " does not use scale_pos_weight; give row weights instead");
  if (loss == Loss::quantile)
    settings.alphas = checked_alphas(parameters.quantile_alpha, "quantile_alpha", settings.name);
  if (loss == Loss::expectile)
    settings.alphas = checked_alphas(parameters.expectile_alpha, "expectile_alpha", settings.name);

  using Family = Objectives<Exec>;
  switch (loss) {
    case Loss::pseudo_huber: return Family::huber(exec, loss, settings, targets);
    case Loss::softmax: return Family::softmax(exec, loss, settings, targets);
    case Loss::absolute:
    case Loss::quantile:
    case Loss::expectile: return Family::quantiles(exec, loss, settings, targets);
    case Loss::aft:
    case Loss::cox: return Family::survival(exec, loss, settings, targets);
    case Loss::rank_pairwise:
    case Loss::rank_ndcg:
    case Loss::rank_map: return Family::ranking(exec, loss, settings, targets);
    default: return Family::pointwise(exec, loss, settings, targets);
  }
}

template <class Exec>
std::unique_ptr<Metric<Exec>> make_metric(Exec const& exec, std::string const& name, Parameters const& parameters,
                                          Link link, int margins, Targets<Exec> const& targets,
                                          OutputUnits const& units) {
  MetricChoice choice = choose_metric(name, parameters, link, margins);
  if (!is_likelihood_of_coded_labels(choice.measure, link, units)) choice.units = units;
  LossSettings& settings = choice.settings;
  settings.link = link_for(choice.measure, parameters, link);
  if (choice.measure == Measure::quantile)
    settings.alphas = checked_alphas(parameters.quantile_alpha, "quantile_alpha", settings.name);
  if (choice.measure == Measure::expectile)
    settings.alphas = checked_alphas(parameters.expectile_alpha, "expectile_alpha", settings.name);
  if (!settings.alphas.empty() && int(settings.alphas.size()) != margins)
    fail(settings.name, " needs an alpha for each of the model's ", margins, " outputs, but has ",
         settings.alphas.size());

  using Family = Metrics<Exec>;
  switch (choice.measure) {
    case Measure::cox: return Family::cox(exec, choice, targets);
    case Measure::auc:
    case Measure::aucpr:
    case Measure::ams: return Family::curve(exec, choice, targets);
    case Measure::ndcg:
    case Measure::map:
    case Measure::precision: return Family::ranking(exec, choice, targets);
    default: return Family::row_mean(exec, choice, targets);
  }
}

std::string default_metric(Parameters const& parameters) {
  auto const& entry = find_entry(objectives, parameters.objective, "objective");
  RankingSettings const ranking = ranking_settings(parameters);
  if (entry.loss == Loss::tweedie) return text(entry.metric, '@', shortest_text(parameters.tweedie_variance_power));
  if (entry.loss == Loss::custom && parameters.num_class > 1) return "mlogloss";
  if (is_ranking(entry.name) && ranking.top_pairs) return text(entry.metric, '@', ranking.pairs);
  return std::string(entry.metric);
}

#define KERMES_INSTANTIATE(Exec)                                                                                    \
  template std::unique_ptr<Objective<Exec>> make_objective(Exec const&, Parameters const&, Targets<Exec> const&);   \
  template std::unique_ptr<Metric<Exec>> make_metric(Exec const&, std::string const&, Parameters const&, Link, int, \
                                                     Targets<Exec> const&, OutputUnits const&);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
