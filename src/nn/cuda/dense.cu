#include "nn/cuda/launch.hpp"
#include "nn/cuda/parts.hpp"

namespace qlearn::nn::cuda {
namespace {

/// A product's factor, perhaps transposed.
struct Factor {
  int rows() const { return turned ? matrix.columns : matrix.rows; }
  Strided strided() const { return turned ? Strided::transposed(matrix) : Strided::of(matrix); }

  ConstMatrix matrix;
  bool turned = false;
};

/// ReLU, or its gradient where `gate` has data, or neither.
struct Ending {
  __device__ float operator()(float value, std::size_t place) const {
    if (gate.data != nullptr) return gate.data[place] > 0 ? value : 0;
    return relu ? fmaxf(value, 0) : value;
  }

  bool relu = false;
  ConstMatrix gate{};
};

constexpr int thin_columns = 8;

/// A product too small to fill the device: `Ways` threads share each sum, and finish it at once.
template <int Ways>
__global__ void multiply_thin(Strided a, Strided b, int depth, Matrix c, Ending ending) {
  const int row = blockIdx.x, column = blockIdx.y * thin_columns + threadIdx.x;
  float sum = 0;
  if (column < c.columns) {
#pragma unroll 8
    for (int k = threadIdx.y; k < depth; k += Ways) {
      sum += a.data[row * a.row_step + k * a.column_step] *
             b.data[k * b.row_step + column * b.column_step];
    }
  }
  sum = sum_down<thin_columns, Ways>(sum);
  if (threadIdx.y == 0 && column < c.columns) c[row][column] = ending(sum, row * c.stride + column);
}

/// One of a layer's three products.
class Product {
 public:
  Product(Context context, cublasHandle_t cublas, Dense::Shape shape, bool is_used)
      : queue_(context.queue),
        cublas_(cublas),
        is_thin_(static_cast<double>(shape.inputs) * shape.outputs * shape.batch < 2.5e6),
        arithmetic_(context.precision == Precision::bf16 && shape.is_large()
                        ? CUBLAS_COMPUTE_32F_FAST_16BF
                        : CUBLAS_COMPUTE_32F),
        workspace_(is_used && !is_thin_ ? workspace_bytes : 0, context.memory) {}

  /// c = a b
  void operator()(Factor a, Factor b, Matrix c, Ending ending = {}) {
    if (is_thin_) {
      return queue_.submit({a.matrix, b.matrix, ending.gate}, {c}, [&] {
        const int ways = b.rows() > 64 ? 64 : 4;
        (ways == 64 ? multiply_thin<64>
                    : multiply_thin<4>)<<<dim3(c.rows, blocks_for(c.columns, thin_columns)),
                                          dim3(thin_columns, ways), 0, queue_.stream()>>>(
            a.strided(), b.strided(), b.rows(), c, ending);
      });
    }
    queue_.submit({a.matrix, b.matrix}, {c, workspace_}, [&] { multiply(a, b, c); });
    if (!ending.relu && ending.gate.data == nullptr) return;
    for_each(queue_, {ending.gate}, {c}, c.values().size(),
             [=] __device__(std::size_t i) { c.data[i] = ending(c.data[i], i); });
  }

 private:
  static constexpr std::size_t workspace_bytes = std::size_t{16} << 20U;

  // cuBLAS reads by columns, and so sees c^T = b^T a^T.
  void multiply(Factor a, Factor b, Matrix c) {
    const auto turn = [](Factor factor) { return factor.turned ? CUBLAS_OP_T : CUBLAS_OP_N; };
    const float one = 1, zero = 0;
    check(cublasSetWorkspace(cublas_, workspace_.data(), workspace_.size()));
    check(cublasGemmEx(cublas_, turn(b), turn(a), c.columns, c.rows, b.rows(), &one, b.matrix.data,
                       CUDA_R_32F, b.matrix.stride, a.matrix.data, CUDA_R_32F, a.matrix.stride,
                       &zero, c.data, CUDA_R_32F, c.stride, arithmetic_, CUBLAS_GEMM_DEFAULT));
  }

  Queue& queue_;
  cublasHandle_t cublas_;
  bool is_thin_;
  cublasComputeType_t arithmetic_;
  Array<std::byte> workspace_;  ///< Its own, since products overlap.
};

class Products final : public Dense {
 public:
  Products(Context context, cublasHandle_t cublas, Shape shape)
      : reaches_inputs_(shape.gradients == Gradients::weights_and_inputs),
        forward_(context, cublas, shape, true),
        to_weights_(context, cublas, shape, shape.gradients != Gradients::none),
        to_inputs_(context, cublas, shape, reaches_inputs_),
        before_(reaches_inputs_ ? shape.inputs : 0, shape.batch, context.memory) {}

  void forward(Weights layer, ConstMatrix input, Matrix out, bool relu) override {
    forward_({layer.matrix, true}, {input}, out, {.relu = relu});
  }

  Matrix backward(Weights layer, Matrix input, ConstMatrix delta, Matrix gradient) override {
    if (reaches_inputs_) to_inputs_({layer.matrix}, {delta}, before_.view(), {.gate = input});
    to_weights_({input}, {delta, true}, gradient);
    return before_.view();
  }

 private:
  bool reaches_inputs_;
  Product forward_, to_weights_, to_inputs_;
  Buffer before_;
};

}  // namespace

std::unique_ptr<Dense> make_dense(Context context, cublasHandle_t cublas, Dense::Shape shape) {
  return std::make_unique<Products>(context, cublas, shape);
}

}  // namespace qlearn::nn::cuda
