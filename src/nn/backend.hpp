#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

#include "nn/memory.hpp"
#include "nn/network.hpp"
#include "nn/ops.hpp"

namespace qlearn::nn {

/// How far back a gradient is taken through a layer.
enum class Gradients : std::uint8_t { none, weights, weights_and_inputs };

/// The products of one dense layer, for one size of batch. Its input ends in a row of ones.
class Dense {
 public:
  struct Shape {
    /// Smaller layers gain nothing from bf16.
    bool is_large() const { return static_cast<std::size_t>(inputs) * outputs >= 65'536; }

    int inputs, outputs, batch;
    Gradients gradients;
    bool follows_torso = false;  ///< Then most of its inputs are zero.
  };

  virtual ~Dense() = default;

  virtual void forward(Weights layer, ConstMatrix input, Matrix out, bool relu) = 0;
  /// Writes the weights' gradient. If it was made for that, it returns the input's gradient before
  /// its ReLU, which may have taken the input's place.
  virtual Matrix backward(Weights layer, Matrix input, ConstMatrix delta, Matrix gradient) = 0;
};

/// A torso's work, for one size of batch. Images and activations stay inside, in its own layout.
class Convolutions {
 public:
  virtual ~Convolutions() = default;

  /// Takes in the image at `offset` in each record.
  virtual void load(const Sample& sample, std::size_t offset, Contrast contrast) = 0;
  virtual void forward(const Network& network, Matrix features) = 0;
  /// `delta` is the gradient of the last forward pass's features, before their ReLU.
  virtual void backward(const Network& network, ConstMatrix delta, Network& gradient) = 0;
};

/// Names a piece of work by who does it, and to what.
using Routine = std::pair<const void*, const void*>;

/// Something that computes: the seam between the learners and the hardware. It must outlive all
/// that it makes.
class Backend : public Memory {
 public:
  virtual ~Backend() = default;

  virtual const Ops& ops() const = 0;
  virtual std::unique_ptr<Dense> dense(Dense::Shape shape) const = 0;
  virtual std::unique_ptr<Convolutions> convolutions(const Torso& torso, int batch,
                                                     bool learns) const = 0;

  /// Does work that comes again and again under this name: always the same operations on the same
  /// memory, with nothing fetched. Only what the host gives them may differ.
  virtual void repeat(Routine /*routine*/, const std::function<void()>& work) const { work(); }

  /// Calls `work(begin, end)` on padded parts of an array, perhaps from several threads.
  virtual void share_out(std::size_t size,
                         const std::function<void(std::size_t, std::size_t)>& work) const {
    work(0, size);
  }
};

/// Our own kernels, on the calling thread. They have no bf16.
const Backend& host();

}  // namespace qlearn::nn
