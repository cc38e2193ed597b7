#include "present/report_parts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/text.hpp"
#include "present/sheet.hpp"
#include "run/atlas.hpp"
#include "run/history.hpp"
#include "tabular/table_policy.hpp"

namespace qlearn::present {
namespace {

constexpr std::size_t most_points = 600;
constexpr std::size_t most_listed = 200;
/// With more actions than this, only the best of each state is shown.
constexpr int most_columns = 32;

using Point = std::array<double, 2>;

/// The means of equal groups of neighbours.
Json thinned(std::span<const Point> points) {
  const std::size_t group = 1 + points.size() / most_points;
  Json kept = Json::array();
  for (std::size_t first = 0; first < points.size(); first += group) {
    const auto members = points.subspan(first, std::min(group, points.size() - first));
    double sum = 0;
    for (const Point& point : members) sum += point[1];
    kept.push_back({members.back()[0], rounded(sum / static_cast<double>(members.size()))});
  }
  return kept;
}

Json all_rounded(const auto& numbers, int digits) {
  Json list = Json::array();
  for (const double number : numbers) list.push_back(rounded(number, digits));
  return list;
}

/// Lays out views for `statesOf` in page/elements.js, naming only the actions that they show.
class ViewList {
 public:
  explicit ViewList(const Spaces& spaces) : spaces_(spaces) {
    for (Action a = 0; a < spaces.actions && shows_q(); ++a) shown_.push_back(a);
  }

  void add(const StateView& view) {
    const std::size_t place = std::ranges::find(shown_, view.action) - shown_.begin();
    if (view.action && place == shown_.size()) shown_.push_back(*view.action);
    states_.push_back({view.label, rounded(view.value.value_or(NAN)),
                       view.action ? Json(place) : Json(),
                       shows_q() && view.action ? all_rounded(view.q, 6) : Json::array(),
                       view.visits, shows_q() ? Json(view.logged) : Json::array()});
  }

  Json json() && {
    Json actions = Json::array();
    for (const Action a : shown_) actions.push_back(spaces_.action_label(a));
    return {{"actions", std::move(actions)}, {"states", std::move(states_)}};
  }

 private:
  bool shows_q() const { return spaces_.actions <= most_columns; }

  const Spaces& spaces_;
  std::vector<Action> shown_;
  Json states_ = Json::array();
};

/// Where a number has no bounds, three spreads around the mean that a network saw stand in.
std::array<float, 2> range_to_draw(const Policy& policy, int axis) {
  const Spaces& spaces = policy.spaces();
  if (!spaces.features.empty()) return {spaces.features[axis].low, spaces.features[axis].high};
  float mean = 0;
  float reach = 3;
  const auto* stored = dynamic_cast<const StoredPolicy*>(&policy);
  if (const Tensors tensors = stored != nullptr ? stored->tensors() : Tensors();
      tensors.contains("input.mean")) {
    mean = read_tensor<float>(tensors, "input.mean", {2})[axis];
    const float scale = read_tensor<float>(tensors, "input.scale", {2})[axis];
    if (scale > 0) reach /= scale;
  }
  const auto bound = [&](const std::vector<float>& bounds, float otherwise) {
    return !bounds.empty() && std::abs(bounds[axis]) < 1e30F ? bounds[axis] : otherwise;
  };
  return {bound(spaces.low, mean - reach), bound(spaces.high, mean + reach)};
}

std::optional<run::Atlas> atlas_of(const Policy& policy) {
  const Spaces& spaces = policy.spaces();
  if (spaces.kind == Spaces::Kind::finite)
    return spaces.grid ? run::Atlas::of_grid(*spaces.grid) : run::Atlas::of_parts(spaces);
  if (spaces.kind != Spaces::Kind::vector || spaces.size != 2 || spaces.features.size() == 1)
    return std::nullopt;
  return run::Atlas::of_numbers({value_label(spaces, 0), value_label(spaces, 1)},
                                {range_to_draw(policy, 0), range_to_draw(policy, 1)});
}

/// Evenly chosen ones, from the first on.
Json frames_of(std::string_view history, std::size_t places, std::size_t most_values) try {
  const run::Frames frames = run::Frames::parse(history, places);
  const std::size_t count = std::min(frames.steps.size(), most_values / places);
  Json list = Json::array();
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t frame = i * frames.steps.size() / count;
    const auto values = std::span(frames.values).subspan(frame * places, places);
    list.push_back({{"steps", frames.steps[frame]}, {"values", all_rounded(values, 4)}});
  }
  return list;
} catch (const InputError& error) {
  refuse("its history.safetensors does not open, as {}", error.what());
}

}  // namespace

Json rounded(double number, int digits) {
  if (!std::isfinite(number)) return nullptr;
  const double cut = to_number(fmt::format("{:.{}g}", number, digits)).value_or(number);
  return std::abs(cut) < 1e15 && cut == std::trunc(cut) ? Json(std::llround(cut)) : Json(cut);
}

Json curves_of(std::string_view metrics) {
  io::Lines lines(metrics);
  const auto names = split(lines.next().value_or(io::Line()).text, ",");
  std::vector<std::vector<Point>> columns(names.size());
  while (const auto line = lines.next()) {
    if (line->text.empty()) continue;
    const auto cells = split(line->text, ",");
    const auto steps = to_number(cells[0]);
    if (!steps || cells.size() != names.size())
      refuse("line {} of its metrics.csv is damaged", line->number);
    for (std::size_t i = 1; i < cells.size(); ++i) {
      if (const auto value = to_number(cells[i])) columns[i].push_back({*steps, *value});
    }
  }
  Json curves = Json::object();
  for (std::size_t i = 1; i < names.size(); ++i)
    curves[std::string(names[i])] = thinned(columns[i]);
  return curves;
}

Json map_of(const Viewer& viewer, std::string_view history, std::size_t most_values) {
  const auto atlas = atlas_of(viewer.policy());
  if (!atlas) return nullptr;
  const Spaces& spaces = viewer.spaces();
  ViewList views(spaces);
  Json symbols = Json::array();
  for (const auto& [state, values, symbol] : atlas->places) {
    symbols.push_back(std::string(1, symbol));
    if (spaces.kind == Spaces::Kind::vector) {
      views.add(viewer.view(fmt::format("{:.4g}, {:.4g}", values[0], values[1]), values));
    } else {
      views.add(symbol == '#' ? StateView() : viewer.view(state));
    }
  }
  Json map = std::move(views).json();
  map["down"] = {{"name", atlas->down.name}, {"ticks", all_rounded(atlas->down.ticks, 5)}};
  map["across"] = {{"name", atlas->across.name}, {"ticks", all_rounded(atlas->across.ticks, 5)}};
  if (spaces.grid) {
    Json moves = Json::array();
    for (const Direction move : spaces.grid->moves) moves.push_back(static_cast<int>(move));
    map["grid"] = {{"symbols", std::move(symbols)},
                   {"moves", std::move(moves)},
                   {"block", atlas->block},
                   {"frames", frames_of(history, atlas->places.size(), most_values)}};
  }
  return map;
}

Json list_of(const Viewer& viewer) {
  const Spaces& spaces = viewer.spaces();
  if (spaces.kind != Spaces::Kind::finite && spaces.kind != Spaces::Kind::keyed) return nullptr;
  const auto* table = dynamic_cast<const tabular::TablePolicy*>(&viewer.policy());
  std::vector<State> states(std::min<State>(spaces.states, most_listed));
  std::iota(states.begin(), states.end(), 0);
  if (table != nullptr) states = viewer.states();
  const State count = table != nullptr ? states.size() : spaces.states;
  if (states.size() > most_listed) {
    std::ranges::partial_sort(
        states, states.begin() + most_listed, std::greater(),
        [&](State state) { return table->visits(*table->index().find(state)); });
    states.resize(most_listed);
  }
  ViewList views(spaces);
  for (const State state : states) views.add(viewer.view(state));
  Json list = std::move(views).json();
  list["count"] = count;
  return list;
}

Json coverage_of(const Policy& policy) {
  const std::vector<Feature>& features = policy.spaces().features;
  if (features.empty()) return nullptr;
  if (const auto* table = dynamic_cast<const tabular::TablePolicy*>(&policy)) {
    constexpr std::array<std::uint32_t, 6> least{0, 1, 5, 20, 100, 1000};
    std::array<std::int64_t, least.size()> pairs{};
    const int actions = policy.spaces().actions;
    for (State row = 0; row < table->index().rows(); ++row) {
      if (table->visits(row) == 0) continue;
      for (const auto logged : std::span(table->contents().visits).subspan(row * actions, actions))
        ++pairs.at(std::ranges::upper_bound(least, logged) - least.begin() - 1);
    }
    return {{"least", least}, {"pairs", pairs}};
  }
  Json parts = Json::array();
  for (const Feature& feature : std::span(features).first(std::min(features.size(), most_listed))) {
    parts.push_back(
        {{"name", feature.name()},
         {"categories", feature.categories.size()},
         {"range", all_rounded(std::array{feature.low, feature.mean, feature.high}, 6)}});
  }
  return {{"parts", std::move(parts)}};
}

}  // namespace qlearn::present
