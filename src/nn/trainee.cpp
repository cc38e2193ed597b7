#include "nn/trainee.hpp"

#include <cmath>
#include <utility>

namespace qlearn::nn {

Trainee::Trainee(const Ops& ops, Mlp start, const Options& options)
    : ops_(ops),
      clip_norm_(options.clip_norm),
      mean_(std::move(start)),
      dueling_(options.dueling ? std::optional<Dueling>(mean_.head()) : std::nullopt),
      body_adam_(ops, mean_.body().size(), options.learning_rate),
      head_adam_(ops, (dueling_ ? dueling_->weights() : mean_.head()).values().size(),
                 options.learning_rate),
      noise_adam_(ops, options.noise ? mean_.values().size() : 0, options.learning_rate) {
  if (options.noise) noise_.emplace(ops, mean_.architecture(), *options.noise);
}

const Mlp& Trainee::draw(float unit) {
  if (!noise_) return mean_;
  noise_->draw(unit);
  return noise_->add_to(mean_);
}

void Trainee::step(Mlp& gradient, float unit) {
  const float scale = clipping(gradient, unit);
  body_adam_.step(mean_.body(), gradient.body(), scale);
  if (dueling_) {
    head_adam_.step(dueling_->weights().values(), dueling_->gradient(gradient.head()).values(),
                    scale, unit);
    dueling_->fold(mean_.head());
  } else {
    head_adam_.step(mean_.head().values(), gradient.head().values(), scale, unit);
  }
  if (noise_) {
    noise_adam_.step(noise_->spreads().values(), noise_->gradient(gradient).values(), scale);
  }
}

float Trainee::clipping(Mlp& gradient, float unit) const {
  if (clip_norm_ == 0) return 1;
  const float length = std::sqrt(ops_.squared_norm(gradient.body(), 1) +
                                 ops_.squared_norm(gradient.head().values(), unit));
  return length > clip_norm_ ? clip_norm_ / length : 1;
}

void Trainee::start_from(const Mlp& network) {
  mean_ = network;
  if (dueling_) dueling_->start_from(mean_.head());
}

void Trainee::keep(Archive& archive) {
  archive.part("mean", mean_);
  if (dueling_) archive.part("dueling", *dueling_);
  if (noise_) archive.part("noise", *noise_);
  archive.part("body_adam", body_adam_);
  archive.part("head_adam", head_adam_);
  if (noise_) archive.part("noise_adam", noise_adam_);
}

}  // namespace qlearn::nn
