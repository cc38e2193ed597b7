#include "io/onnx.hpp"

#include <limits>

#include "core/fail.hpp"

namespace qlearn::io {
namespace {

// The numbers of the fields that are written, from onnx.proto.
// clang-format off
struct ModelProto { enum { ir_version = 1, producer = 2, doc = 6, graph = 7, opset = 8, metadata = 14 }; };
struct OpsetProto { enum { domain = 1, version = 2 }; };
struct EntryProto { enum { key = 1, value = 2 }; };
struct GraphProto { enum { node = 1, name = 2, initializer = 5, input = 11, output = 12 }; };
struct NodeProto { enum { input = 1, output = 2, op_type = 4, attribute = 5, domain = 7 }; };
struct AttributeProto { enum { name = 1, i = 3, ints = 8, type = 20 }; };
struct TensorProto { enum { dims = 1, data_type = 2, name = 8, raw_data = 9 }; };
struct ValueInfoProto { enum { name = 1, type = 2 }; };
struct TypeProto { enum { tensor_type = 1, elem_type = 1, shape = 2 }; };
struct ShapeProto { enum { dim = 1, dim_value = 1, dim_param = 2 }; };
// clang-format on

constexpr int int_attribute = 2, ints_attribute = 7;
constexpr int ir_version = 7, default_opset = 13, ml_opset = 2;
constexpr std::string_view ml_domain = "ai.onnx.ml";

// In protobuf's wire format a message is its fields, end to end and in any order.

std::string varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7U) bytes += static_cast<char>(number | 0x80U);
  return bytes + static_cast<char>(number);
}

std::string field(unsigned id, std::int64_t number) {
  return varint(id << 3U) + varint(number);
}

std::string field(unsigned id, std::string_view bytes) {
  return (varint(id << 3U | 2U) + varint(bytes.size())).append(bytes);
}

std::string fields(unsigned id, const auto& items) {
  std::string all;
  for (const auto& item : items) all += field(id, item);
  return all;
}

std::string value_info(std::string_view name, OnnxGraph::Type type,
                       const std::vector<OnnxGraph::Extent>& shape) {
  std::string dims;
  for (const auto& extent : shape) {
    const auto* size = std::get_if<std::int64_t>(&extent);
    dims +=
        field(ShapeProto::dim, size != nullptr ? field(ShapeProto::dim_value, *size)
                                               : field(ShapeProto::dim_param, std::get<1>(extent)));
  }
  const std::string tensor = field(TypeProto::elem_type, type) + field(TypeProto::shape, dims);
  return field(ValueInfoProto::name, name) +
         field(ValueInfoProto::type, field(TypeProto::tensor_type, tensor));
}

std::string encode(const OnnxGraph::Attribute& attribute) {
  const std::string name = field(AttributeProto::name, attribute.name);
  if (const auto* ints = std::get_if<OnnxGraph::Ints>(&attribute.value)) {
    return name + field(AttributeProto::type, ints_attribute) + fields(AttributeProto::ints, *ints);
  }
  return name + field(AttributeProto::type, int_attribute) +
         field(AttributeProto::i, std::get<std::int64_t>(attribute.value));
}

std::string opset(std::string_view domain, int version) {
  return field(ModelProto::opset,
               field(OpsetProto::domain, domain) + field(OpsetProto::version, version));
}

}  // namespace

OnnxGraph::Value OnnxGraph::input(std::string_view name, Type type,
                                  const std::vector<Extent>& shape) {
  graph_ += field(GraphProto::input, value_info(name, type, shape));
  return Value(name);
}

void OnnxGraph::output(const Value& value, std::string_view name, Type type,
                       const std::vector<Extent>& shape) {
  (*this)("Identity", {value}, {}, Value(name));
  graph_ += field(GraphProto::output, value_info(name, type, shape));
}

OnnxGraph::Value OnnxGraph::operator()(std::string_view op, const std::vector<Value>& inputs,
                                       const std::vector<Attribute>& attributes,
                                       const Value& name) {
  std::string node = fields(NodeProto::input, inputs);
  if (op.starts_with(ml_domain)) {
    op.remove_prefix(ml_domain.size() + 1);
    node += field(NodeProto::domain, ml_domain);
    uses_ml_ = true;
  }
  Value result = name_or_new(name, op);
  node += field(NodeProto::op_type, op) + field(NodeProto::output, result);
  for (const Attribute& each : attributes) node += field(NodeProto::attribute, encode(each));
  graph_ += field(GraphProto::node, node);
  return result;
}

OnnxGraph::Value OnnxGraph::tensor(Type type, std::span<const std::byte> bytes, const Ints& shape,
                                   const Value& name) {
  Value result = name_or_new(name, "Constant");
  const std::string_view raw(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  graph_ += field(GraphProto::initializer,
                  fields(TensorProto::dims, shape) + field(TensorProto::data_type, type) +
                      field(TensorProto::name, result) + field(TensorProto::raw_data, raw));
  return result;
}

OnnxGraph::Value OnnxGraph::name_or_new(const Value& name, std::string_view stem) {
  return name.empty() ? fmt::format("{}_{}", stem, ++values_) : name;
}

void OnnxGraph::note(std::string_view key, std::string_view text) {
  notes_ +=
      field(ModelProto::metadata, field(EntryProto::key, key) + field(EntryProto::value, text));
}

std::string OnnxGraph::model(std::string_view name, std::string_view description) const {
  std::string file = field(ModelProto::ir_version, ir_version) +
                     field(ModelProto::producer, "qlearn") + field(ModelProto::doc, description) +
                     opset("", default_opset) + (uses_ml_ ? opset(ml_domain, ml_opset) : "") +
                     notes_ + field(ModelProto::graph, field(GraphProto::name, name) + graph_);
  if (file.size() > std::numeric_limits<std::int32_t>::max()) {
    refuse("an ONNX file holds at most 2 GB, and this one needs more. Choose another format");
  }
  return file;
}

}  // namespace qlearn::io
