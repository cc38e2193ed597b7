#include "deep/network_policy.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <utility>

#include "deep/appraiser.hpp"
#include "deep/deep.hpp"
#include "nn/hardware.hpp"
#include "rules/row.hpp"

namespace qlearn::deep {
namespace {

/// Memory for one evaluation: on the stack, unless a layer is wider than about 2,000.
class Scratch {
 public:
  explicit Scratch(std::size_t floats) : heap_(floats > stack_floats ? floats : 0) {}
  float* data() { return heap_.empty() ? stack_.data() : heap_.data(); }

 private:
  static constexpr std::size_t stack_floats = 2 * nn::padded(2048 + 1);
  alignas(64) std::array<float, stack_floats> stack_;
  AlignedVector<float> heap_;
};

class NetworkPolicy : public StoredPolicy {
 public:
  NetworkPolicy(Spaces spaces, QNetwork network)
      : spaces_(std::move(spaces)), network_(std::move(network)) {}

  const Spaces& spaces() const override { return spaces_; }
  std::string_view kind() const override { return policy_kind; }
  Tensors tensors() const override { return network_.tensors(); }

 protected:
  Spaces spaces_;
  QNetwork network_;
};

class DensePolicy final : public NetworkPolicy {
 public:
  using NetworkPolicy::NetworkPolicy;

  Action act(Observation observation, Mask allowed) const override {
    Scratch scratch(network_.layers.scratch_size());
    return rules::best_action(network_.q_values(observation, scratch.data()), allowed);
  }

  void q_values(Observation observation, std::span<float> q) const override {
    Scratch scratch(network_.layers.scratch_size());
    std::ranges::copy(network_.q_values(observation, scratch.data()), q.begin());
  }
};

/// Convolutions need working memory, for which callers take turns.
class ImagePolicy final : public NetworkPolicy {
 public:
  ImagePolicy(Spaces spaces, QNetwork network, int threads)
      : NetworkPolicy(std::move(spaces), std::move(network)), threads_(threads) {}

  Action act(Observation observation, Mask allowed) const override {
    const std::scoped_lock turn(mutex_);
    return rules::best_action(appraise(observation), allowed);
  }

  void q_values(Observation observation, std::span<float> q) const override {
    const std::scoped_lock turn(mutex_);
    appraise(observation).copy_to(q);
  }

  void act_all(const Observations& observations, std::span<Action> actions) const override {
    const std::scoped_lock turn(mutex_);
    const int lanes = static_cast<int>(actions.size());
    auto& [backend, loader, appraiser] = bench_for(many_, lanes);
    for (int lane = 0; lane < lanes; ++lane) appraiser.set(lane, observations[lane]);
    appraiser.appraise(loader, network_.layers);
    for (int lane = 0; lane < lanes; ++lane) {
      actions[lane] = rules::best_action(appraiser.q_values(lane), observations.mask(lane));
    }
  }

 private:
  struct Bench {
    Bench(const Spaces& spaces, const QNetwork& network, int count, int threads)
        : backend(nn::open_backend({.threads = threads}, network.layers.architecture(), count)),
          loader(*backend, network.encoder, network.layers.architecture()),
          appraiser(*backend, spaces, network.layers.architecture(), count) {}

    std::unique_ptr<const nn::Backend> backend;
    Loader loader;
    Appraiser appraiser;
  };

  Bench& bench_for(std::unique_ptr<Bench>& bench, int count) const {
    if (!bench || bench->appraiser.count() != count) {
      bench = std::make_unique<Bench>(spaces_, network_, count, threads_);
    }
    return *bench;
  }

  rules::Row appraise(Observation observation) const {
    auto& [backend, loader, appraiser] = bench_for(one_, 1);
    appraiser.set(0, observation);
    appraiser.appraise(loader, network_.layers);
    return appraiser.q_values(0);
  }

  int threads_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<Bench> one_, many_;
};

}  // namespace

std::shared_ptr<const StoredPolicy> make_policy(Spaces spaces, QNetwork network, int threads) {
  if (!spaces.image) return std::make_shared<DensePolicy>(std::move(spaces), std::move(network));
  return std::make_shared<ImagePolicy>(std::move(spaces), std::move(network), threads);
}

std::shared_ptr<const StoredPolicy> read_policy(Spaces spaces, const Tensors& tensors) {
  QNetwork network = QNetwork::from(spaces, tensors);
  return make_policy(std::move(spaces), std::move(network), cores_at_hand());
}

}  // namespace qlearn::deep
