#include "nn/architecture.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/fields.hpp"
#include "core/memory.hpp"

namespace qlearn::nn {

int Torso::margin_for(int side) {
  return std::max(round_up(side + 4, 8) - 4, smallest_side(Cnn::nature)) - side;
}

Torso::Torso(Image seen, Cnn cnn)
    : image(seen),
      kind(cnn),
      frame{seen.channels / seen.stack, seen.height, seen.width, cnn == Cnn::small ? 1 : 4},
      depth(round_up(frame.depth * seen.stack, 8)) {
  if (std::min(image.height, image.width) < smallest_side(kind)) {
    refuse("cnn {} needs images of at least {}x{}, and these are {}x{}", name_of(kind),
           smallest_side(kind), smallest_side(kind), image.height, image.width);
  }
  if (kind == Cnn::padded) {
    frame.below = margin_for(image.height);
    frame.beside = margin_for(image.width);
    if (frame.below + frame.beside == 0) kind = Cnn::nature;
  }
  const auto add = [&](int window, int stride, int filters) {
    const Convolution& last = layers.back();
    layers.push_back({last.out_rows(), last.out_columns(), last.filters, window, stride, filters});
  };
  if (kind == Cnn::small) {
    layers.push_back({frame.rows(), frame.columns(), depth, 3, 1, 16});
    return;
  }
  layers.push_back({frame.rows(), frame.columns(), depth, 2, 1, 32});  // 8x8 pixels, stride 4.
  add(4, 2, 64);
  add(3, 1, 64);
}

Patches Torso::window(int layer) const {
  if (layer == std::ssize(layers)) {
    return {layers.back().filters, layers.back().out_rows(), layers.back().out_columns()};
  }
  const int side = layers[layer].window;
  if (layer > 0) return {layers[layer].depth, side, side};
  return {image.channels, side * frame.block, side * frame.block, frame.block, depth};
}

int Architecture::widest() const {
  return std::ranges::max(widths);
}

double Architecture::work() const {
  double total = 0;
  for (int i = 0; i < layers(); ++i) total += static_cast<double>(widths[i]) * widths[i + 1];
  for (int i = 0; i < convolutions(); ++i) {
    total += static_cast<double>(torso->layers[i].inputs()) * torso->layers[i].outputs();
  }
  return total;
}

}  // namespace qlearn::nn
