#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace qlearn::io {

/// Builds an ONNX model, of operator set 13, node by node. A value is known by its name.
class OnnxGraph {
 public:
  using Value = std::string;
  using Ints = std::vector<std::int64_t>;
  /// A size, or a name for one that the caller chooses.
  using Extent = std::variant<std::int64_t, std::string_view>;

  enum Type : std::uint8_t { float32 = 1, uint8 = 2, int64 = 7, boolean = 9, float64 = 11 };

  struct Attribute {
    std::string_view name;
    std::variant<std::int64_t, Ints> value;
  };

  Value input(std::string_view name, Type type, const std::vector<Extent>& shape);
  void output(const Value& value, std::string_view name, Type type,
              const std::vector<Extent>& shape);

  /// Bytes are booleans. A constant with an input's name is that input's default.
  template <class T>
  Value constant(const std::vector<T>& values, const Ints& shape, const Value& name = {}) {
    return tensor(type_of(T{}), std::as_bytes(std::span(values)), shape, name);
  }
  template <class T>
  Value list(const std::vector<T>& values) {
    return constant(values, {std::ssize(values)});
  }
  template <class T>
  Value scalar(T value) {
    return constant(std::vector{value}, {});
  }

  /// Adds a node. An operator outside the default domain is named as in "ai.onnx.ml.LabelEncoder".
  Value operator()(std::string_view op, const std::vector<Value>& inputs,
                   const std::vector<Attribute>& attributes = {}, const Value& name = {});

  void note(std::string_view key, std::string_view text);

  /// The file. Refused past the format's limit of 2 GB.
  std::string model(std::string_view name, std::string_view description) const;

 private:
  static Type type_of(float /*value*/) { return float32; }
  static Type type_of(double /*value*/) { return float64; }
  static Type type_of(std::int64_t /*value*/) { return int64; }
  static Type type_of(std::uint8_t /*value*/) { return boolean; }

  Value tensor(Type type, std::span<const std::byte> bytes, const Ints& shape, const Value& name);
  Value name_or_new(const Value& name, std::string_view stem);

  std::string graph_, notes_;
  int values_ = 0;
  bool uses_ml_ = false;
};

}  // namespace qlearn::io
