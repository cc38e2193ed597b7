#pragma once

#include <optional>
#include <vector>

#include "nn/patches.hpp"
#include "qlearn/settings.hpp"
#include "qlearn/spaces.hpp"

namespace qlearn::nn {

/// A square window that slides over rows x columns x depth numbers, with no padding.
struct Convolution {
  int out_rows() const { return (rows - window) / stride + 1; }
  int out_columns() const { return (columns - window) / stride + 1; }
  int inputs() const { return window * window * depth; }
  int positions() const { return out_rows() * out_columns(); }
  int outputs() const { return positions() * filters; }
  bool operator==(const Convolution&) const = default;

  int rows, columns, depth, window, stride, filters;
};

/// The convolutions that turn an image into features, each followed by ReLU.
///
/// A first layer that strides over few channels would be slow. So it takes the image in patches of
/// its stride, each a deep pixel, over which a smaller window moves one at a time.
struct Torso {
  /// Refuses an image that is too small.
  Torso(Image seen, Cnn cnn);
  static int smallest_side(Cnn cnn) { return cnn == Cnn::nature ? 36 : cnn == Cnn::small ? 3 : 1; }
  /// What the Nature CNN must be given beyond a side, for its windows to end there exactly.
  static int margin_for(int side);

  int features() const { return layers.back().outputs(); }
  /// Where a layer's weights lie, by the channel, row and column that they look at. Past the last
  /// layer, where the features do.
  Patches window(int layer) const;
  bool operator==(const Torso&) const = default;

  Image image;
  Cnn kind;
  Patches frame;  ///< One of the image's stack, as it is remembered.
  int depth;      ///< A patch of the whole stack, padded.
  std::vector<Convolution> layers;
};

/// Dense layers, each but the last followed by ReLU, and before that by LayerNorm if it is on.
struct Architecture {
  int layers() const { return static_cast<int>(widths.size()) - 1; }
  int convolutions() const { return torso ? static_cast<int>(torso->layers.size()) : 0; }
  int inputs() const { return widths.front(); }
  int outputs() const { return widths.back(); }
  int widest() const;
  /// The multiplications in one forward pass of one observation.
  double work() const;
  bool operator==(const Architecture&) const = default;

  std::vector<int> widths;  ///< The inputs, each hidden layer, and the outputs.
  bool layer_norm = false;
  std::optional<Torso> torso;  ///< It makes the inputs, if they come from an image.
};

}  // namespace qlearn::nn
