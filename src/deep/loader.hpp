#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "deep/encoder.hpp"
#include "nn/pass.hpp"

namespace qlearn::deep {

/// Does an encoder's work on a back end, for a batch of remembered observations.
class Loader {
 public:
  Loader(const nn::Backend& backend, const Encoder& encoder, const nn::Architecture& architecture)
      : ops_(backend.ops()),
        encoder_(encoder),
        frame_(architecture.torso ? std::optional(architecture.torso->frame) : std::nullopt),
        arranged_(frame_ ? frame_->size() : 0),
        background_(arranged_.size(), backend) {
    refresh();
  }

  /// Call it when the encoder's background has changed.
  void refresh() {
    if (!frame_) return;
    frame_->arrange(encoder_.background.data(), arranged_.data());
    background_.write(arranged_);
  }

  /// Makes the observation at `offset` in each record the pass's input.
  void load(const nn::Sample& sample, std::size_t offset, nn::Pass& pass) const {
    if (frame_) {
      pass.torso().load(sample, offset, {background_.data(), encoder_.scale[0]});
    } else if (encoder_.factors.empty()) {
      ops_.gather(sample, offset, encoder_.mean, encoder_.scale, pass.input());
    } else {
      ops_.gather_one_hot(sample, offset, encoder_.factors, pass.input());
    }
  }

 private:
  const nn::Ops& ops_;
  const Encoder& encoder_;
  std::optional<nn::Patches> frame_;
  std::vector<std::uint8_t> arranged_;
  nn::Array<std::uint8_t> background_;
};

}  // namespace qlearn::deep
