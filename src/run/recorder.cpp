#include "run/recorder.hpp"

#include <fmt/format.h>

#include "core/fail.hpp"
#include "io/csv.hpp"
#include "io/files.hpp"

namespace qlearn::run {
namespace {

std::string state_columns(const Spaces& spaces, const std::string& stem) {
  std::string names = spaces.size == 0 ? stem + ',' : "";
  for (int i = 0; i < spaces.size; ++i) {
    const std::string part =
        spaces.value_labels.empty() ? std::to_string(i) : spaces.value_labels[i];
    names += io::csv_cell(fmt::format("{}_{}", stem, part)) + ',';
  }
  return names;
}

}  // namespace

Recorder::Recorder(const Spaces& spaces, std::ostream& out) : spaces_(spaces), out_(out) {
  if (spaces.kind == Spaces::Kind::image) refuse("a CSV log cannot hold images. Leave record out");
  for (Action a = 0; a < spaces.actions; ++a)
    action_cells_.push_back(io::csv_cell(spaces.action_label(a)));
  out << "episode," << state_columns(spaces, "state") << "action,reward,"
      << state_columns(spaces, "next_state") << "terminated,truncated\n";
}

void Recorder::add(const Transitions& transitions, Lanes lanes) {
  const auto& [from, actions, outcomes] = transitions;
  episodes_.resize(actions.size());
  for (int lane = lanes.begin; lane < lanes.end; ++lane) {
    const End end = outcomes.ends[lane];
    if (episodes_[lane] == 0) episodes_[lane] = ++begun_;
    row_.clear();
    fmt::format_to(std::back_inserter(row_), "{},", episodes_[lane]);
    append(from[lane]);
    fmt::format_to(std::back_inserter(row_), "{},{},", action_cells_[actions[lane]],
                   outcomes.rewards[lane]);
    append(outcomes.next[lane]);
    row_ += end == End::terminated ? "1,0\n" : end == End::truncated ? "0,1\n" : "0,0\n";
    out_ << row_;
    if (end != End::none) episodes_[lane] = 0;
  }
  if (!out_) fail("cannot write on to the record. Is the disk full?");
}

void Recorder::append(Observation observation) {
  if (spaces_.size == 0) row_ += io::csv_cell(spaces_.state_label(observation.state)) + ',';
  for (const float value : observation.values)
    fmt::format_to(std::back_inserter(row_), "{},", value);
}

void with_recorder(const std::optional<std::string>& file, const Spaces& spaces,
                   const std::function<void(Recorder*)>& work) {
  if (!file) return work(nullptr);
  io::write_new_file(*file, [&](std::ostream& out) {
    Recorder recorder(spaces, out);
    work(&recorder);
  });
}

}  // namespace qlearn::run
