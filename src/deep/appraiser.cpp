#include "deep/appraiser.hpp"

#include "nn/one_item.hpp"

namespace qlearn::deep {

// It remembers two rounds, so that of a stack only the newest frame has to be stored.
Appraiser::Appraiser(const nn::Backend& backend, const Spaces& spaces,
                     const nn::Architecture& architecture, int count)
    : backend_(backend),
      seen_(spaces, 2 * static_cast<std::size_t>(count), Random(),
            {backend, architecture.torso, true}),
      picks_(count),
      pass_(backend, architecture, count, false),
      outputs_(spaces.actions, count, backend) {}

void Appraiser::set(int index, Observation observation) {
  picks_[index] = seen_.add(observation, {}, observation, {});
}

void Appraiser::appraise(const Loader& loader, const nn::Network& network) {
  const nn::Sample sample = seen_.at(picks_);
  const auto work = [&] {
    loader.load(sample, sample.layout.from, pass_);
    pass_.forward(network, outputs_.view());
  };
  backend_.repeat({this, &network}, std::cref(work));
  q_ = outputs_.read();
}

rules::Row Appraiser::q_values(int index) const {
  return nn::column_of(q_, index);
}

}  // namespace qlearn::deep
