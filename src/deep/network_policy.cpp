#include "deep/network_policy.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "deep/deep.hpp"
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

class NetworkPolicy final : public StoredPolicy {
 public:
  NetworkPolicy(Spaces spaces, QNetwork network)
      : spaces_(std::move(spaces)), network_(std::move(network)) {}

  const Spaces& spaces() const override { return spaces_; }
  std::string_view kind() const override { return policy_kind; }
  Tensors tensors() const override { return network_.tensors(); }

  Action act(Observation observation, Mask allowed) const override {
    Scratch scratch(network_.mlp.scratch_size());
    return rules::best_action(network_.q_values(observation, scratch.data()), allowed);
  }

  void q_values(Observation observation, std::span<float> q) const override {
    Scratch scratch(network_.mlp.scratch_size());
    std::ranges::copy(network_.q_values(observation, scratch.data()), q.begin());
  }

 private:
  Spaces spaces_;
  QNetwork network_;
};

}  // namespace

std::shared_ptr<const StoredPolicy> make_policy(Spaces spaces, QNetwork network) {
  return std::make_shared<NetworkPolicy>(std::move(spaces), std::move(network));
}

std::shared_ptr<const StoredPolicy> read_policy(Spaces spaces, const Tensors& tensors) {
  QNetwork network = QNetwork::from(spaces, tensors);
  return make_policy(std::move(spaces), std::move(network));
}

}  // namespace qlearn::deep
