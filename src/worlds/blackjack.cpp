#include <algorithm>

#include "worlds/built_in.hpp"
#include "worlds/simulated.hpp"
#include "worlds/world_settings.hpp"

namespace qlearn::worlds {
namespace {

constexpr int best_total = 21;

struct Hand {
  int pips = 0;  ///< With aces as 1.
  int cards = 0;
  int aces = 0;

  /// The deck is endless, and court cards count 10.
  void draw(Random& random) {
    const int card = std::min(static_cast<int>(random.below(13)) + 1, 10);
    pips += card;
    cards += 1;
    aces += card == 1 ? 1 : 0;
  }

  bool has_usable_ace() const { return aces > 0 && pips + 10 <= best_total; }
  int total() const { return has_usable_ace() ? pips + 10 : pips; }
  bool is_bust() const { return pips > best_total; }

  /// A natural, which is 21 in two cards, beats any other 21.
  int rank() const {
    if (is_bust()) return 0;
    return total() == best_total && cards == 2 ? best_total + 1 : total();
  }
};

/// A state does not tell a natural from another soft 21, so no model over the states is exact.
struct Blackjack {
  static constexpr Action hit = 1;

  Hand player;
  Hand dealer;  ///< Holds only the card that shows, until the player sticks.

  void reset(Random& random) {
    *this = {};
    dealer.draw(random);
    player.draw(random);
    player.draw(random);
  }

  Paid step(Action action, Random& random) {
    if (action == hit) {
      player.draw(random);
      return {player.is_bust() ? -1.0 : 0.0, player.is_bust()};
    }
    Hand house = dealer;
    while (house.total() < 17) house.draw(random);
    // The dealer's natural only ever draws with 21; it is the player's that wins outright.
    const int lead = player.rank() > best_total
                         ? player.rank() - house.rank()
                         : player.rank() - std::min(house.rank(), best_total);
    return {static_cast<double>(std::clamp(lead, -1, 1)), true};
  }

  void observe(int lane, Observations& seen) const {
    seen.states[lane] = (player.total() * 11 + dealer.pips) * 2 + (player.has_usable_ace() ? 1 : 0);
  }
};

}  // namespace

WorldSpec blackjack(const Settings& settings) {
  accept_only({}, "Blackjack-v1", settings);
  Spaces spaces = Spaces::finite(32 * 11 * 2, 2);
  spaces.factors = {32, 11, 2};
  return simulate<Blackjack>("Blackjack-v1", std::move(spaces), {.best_reward = {{0, 1}}});
}

}  // namespace qlearn::worlds
