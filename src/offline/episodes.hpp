#pragma once

#include <cstdint>
#include <string>

#include "offline/rows.hpp"

namespace qlearn::offline {

/// Episodes are dealt into this many folds, each of which is held out once.
inline constexpr int folds = 5;

enum class Ending : std::uint8_t {
  none,
  terminated,
  cut,
  unmarked,  ///< The episode's rows run out, in a log that marks no ends.
  doubtful,  ///< An end, unless the episode ran into a time limit.
};

struct Step {
  std::uint32_t state;
  Action action;
  std::uint32_t next;  ///< `no_state` if the log does not have it.
  Ending ending;
  double reward;
  float probability;
};

/// An episode, up to and including its latest step.
struct Episode {
  std::uint32_t start = no_state;
  int fold = 0;
  std::int64_t length = 0;
  double total = 0, discounted = 0, discount = 1;
  double log_weight = 0;  ///< For the sink's use.
};

class Sink {
 public:
  virtual ~Sink() = default;
  virtual void add(const Step& step, Episode& episode) = 0;
};

/// How a log's rows make episodes.
struct Layout {
  Layout(const Columns& columns, const Settings& settings);

  bool has_ids, has_next, has_times, counts_steps;
  bool marks_ends, marks_cuts;
  bool ends_may_be_cuts;
  /// Nothing in the log ties a row to the next, so it is taken for a decision on its own.
  bool is_one_shot;
  bool is_limit_given;
  std::int64_t time_limit;  ///< 0 for none.
};

/// Turns rows into the steps of episodes. It holds one row for each episode that may yet go on.
class Episodes {
 public:
  /// Unless `interleaved`, an episode is over as soon as another begins.
  Episodes(const Table& table, const Settings& settings, bool interleaved, Sink& sink);

  /// False if the row is earlier than the one before it in its episode, so the rows need sorting.
  bool add(const Row& row);
  /// Ends what is still open. Faults are refused only here, since sorting may mend them.
  void finish();

  /// How often a row did not follow from the one above, in a log with no episode column.
  std::int64_t breaks() const { return breaks_; }
  /// How often a row said just what the one before it in its episode did, at the same time.
  std::int64_t repeats() const { return repeats_; }

 private:
  struct Open {
    Episode episode;
    Row latest;
    bool is_under_way = false;  ///< `latest` is a step that waits for its next state.
    bool has_rows = false;
  };

  bool goes_on(const Open& open, const Row& row);
  void close(Open& open, const Row& closing);
  void end(Open& open, std::uint32_t next);
  Ending ending_of(const Row& last, std::uint32_t next) const;
  void emit(Open& open, std::uint32_t next, Ending ending);
  void note_fault(const Row& row, Role role, std::string_view fault);

  const Table& table_;
  Layout layout_;
  double gamma_;
  std::uint64_t seed_;
  bool interleaved_;
  Sink& sink_;

  Open current_;
  DigestMap<std::uint32_t> places_;
  std::vector<Open> open_;
  std::int64_t rows_ = 0, begun_ = 0, breaks_ = 0, repeats_ = 0, steps_back_ = 0;
  std::string fault_;
};

}  // namespace qlearn::offline
