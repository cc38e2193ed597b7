#include "nn/trainee.hpp"

namespace qlearn::nn {
namespace {

std::span<float> hidden_of(Network& network) {
  return network.body().subspan(network.torso().size());
}

}  // namespace

Trainee::Trainee(const Backend& backend, const Network& start, const Options& options)
    : ops_(backend.ops()),
      clip_norm_(options.clip_norm),
      clipping_(Ops::clipping_floats, backend),
      mean_(start, backend),
      dueling_(options.dueling ? std::make_optional<Dueling>(backend, mean_.head()) : std::nullopt),
      torso_adam_(backend, mean_.torso().size(), options.learning_rate),
      hidden_adam_(backend, hidden_of(mean_).size(), options.learning_rate),
      head_adam_(backend, (dueling_ ? dueling_->weights() : mean_.head()).values().size(),
                 options.learning_rate),
      noise_adam_(backend, options.noise ? mean_.dense().size() : 0, options.learning_rate) {
  if (!options.biases_filters)
    no_biases_.emplace(mean_.architecture().torso->layers.back().filters, backend);
  if (options.noise) noise_.emplace(backend, mean_.architecture(), *options.noise);
}

const Network& Trainee::draw(float unit) {
  if (!noise_) return mean_;
  noise_->draw(unit);
  return noise_->add_to(mean_);
}

void Trainee::drop_filter_biases(Network& gradient) const {
  for (int i = 0; i < gradient.architecture().convolutions(); ++i) {
    const Matrix filters = gradient.filters(i);
    no_biases_->memory().copy(filters[filters.rows - 1], no_biases_->data(),
                              filters.columns * sizeof(float));
  }
}

void Trainee::step(Network& gradient, float unit) {
  if (no_biases_) drop_filter_biases(gradient);
  float* clipping = clip_norm_ > 0 ? clipping_.data() : nullptr;
  if (clipping != nullptr) {
    ops_.clipping(gradient.body(), gradient.head().values(), unit, clip_norm_, clipping);
  }
  torso_adam_.step(mean_.torso(), gradient.torso(), clipping);
  hidden_adam_.step(hidden_of(mean_), hidden_of(gradient), clipping);
  if (dueling_) {
    head_adam_.step(dueling_->weights().values(), dueling_->gradient(gradient.head()).values(),
                    clipping, unit);
    dueling_->fold(mean_.head());
  } else {
    head_adam_.step(mean_.head().values(), gradient.head().values(), clipping, unit);
  }
  if (noise_) {
    noise_adam_.step(noise_->spreads().dense(), noise_->gradient(gradient).dense(), clipping);
  }
}

void Trainee::start_from(const Network& network) {
  mean_.copy_from(network);
  if (dueling_) dueling_->start_from(mean_.head());
}

void Trainee::keep(Archive& archive) {
  archive.part("mean", mean_);
  if (dueling_) archive.part("dueling", *dueling_);
  if (noise_) archive.part("noise", *noise_);
  archive.part("torso_adam", torso_adam_);
  archive.part("hidden_adam", hidden_adam_);
  archive.part("head_adam", head_adam_);
  if (noise_) archive.part("noise_adam", noise_adam_);
}

}  // namespace qlearn::nn
