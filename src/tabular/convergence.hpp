#pragma once

#include <cstdint>
#include <memory>

#include "tabular/method.hpp"

namespace qlearn::tabular {

/// How much of a table can be trusted, by the evidence of its own experience.
enum class Verdict : std::uint8_t {
  learning,
  proven,  ///< The greedy policy is the best from every start, though other values may be too high.
  settled,  ///< The values have stopped moving.
};

/// Reviews a table now and then, on a schedule that depends on the count of steps alone.
class Watch {
 public:
  virtual ~Watch() = default;

  /// Makes room for the table's rows. Called before `see` whenever there are new ones.
  virtual void grow(const Table& table) = 0;
  /// Sees each round, after its updates.
  virtual void see(const Workbench& bench, const Round& round, float td_error) = 0;
  virtual void abandon(int /*lane*/) {}
  virtual Verdict verdict() const = 0;
  virtual void keep(Archive& archive) = 0;
};

/// For a deterministic world and a constant alpha: checks the Bellman equation on the remembered
/// outcomes. `optimistic` says that no value is ever below the truth.
std::unique_ptr<Watch> watch_bellman_equation(int lanes, bool optimistic);

/// For any world: compares the values with those of half as many steps ago. `tolerance` is the
/// change that counts as none, as a share of their size.
std::unique_ptr<Watch> watch_drift(double tolerance);

}  // namespace qlearn::tabular
