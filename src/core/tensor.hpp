#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/ranges.h>

#include "core/fail.hpp"

namespace qlearn {

template <class T>
inline constexpr std::string_view dtype_of{};
template <>
inline constexpr std::string_view dtype_of<float> = "F32";
template <>
inline constexpr std::string_view dtype_of<double> = "F64";
template <>
inline constexpr std::string_view dtype_of<std::uint8_t> = "U8";
template <>
inline constexpr std::string_view dtype_of<std::int32_t> = "I32";
template <>
inline constexpr std::string_view dtype_of<std::uint32_t> = "U32";
template <>
inline constexpr std::string_view dtype_of<std::uint64_t> = "U64";

/// A row-major array as files hold it.
struct Tensor {
  using Shape = std::vector<std::size_t>;

  template <std::ranges::contiguous_range Values>
  static Tensor of(const Values& values, Shape shape) {
    const auto raw = std::as_bytes(std::span(values));
    return {std::string(dtype_of<std::ranges::range_value_t<Values>>),
            std::move(shape),
            {raw.begin(), raw.end()}};
  }

  std::string dtype;
  Shape shape;
  std::vector<std::byte> bytes;

  bool operator==(const Tensor&) const = default;
};

using Tensors = std::map<std::string, Tensor, std::less<>>;

inline const Tensor& find_tensor(const Tensors& tensors, std::string_view name) {
  const auto found = tensors.find(name);
  if (found == tensors.end()) refuse("the tensor '{}' is missing", name);
  return found->second;
}

/// The values of a tensor that must have this type and shape.
template <class T>
std::vector<T> read_tensor(const Tensors& tensors, std::string_view name,
                           const Tensor::Shape& shape) {
  const Tensor& tensor = find_tensor(tensors, name);
  if (tensor.dtype != dtype_of<T> || tensor.shape != shape) {
    refuse("the tensor '{}' is {} [{}], not {} [{}]", name, tensor.dtype,
           fmt::join(tensor.shape, ", "), dtype_of<T>, fmt::join(shape, ", "));
  }
  std::vector<T> values(tensor.bytes.size() / sizeof(T));
  std::ranges::copy(tensor.bytes, std::as_writable_bytes(std::span(values)).begin());
  return values;
}

}  // namespace qlearn
