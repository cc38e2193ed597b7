#include "run/sealed_file.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"

namespace qlearn::run {

io::Safetensors new_sealed_file(std::string_view format) {
  return {
      .metadata = {{"qlearn", std::string(format)}, {"version", std::to_string(format_version)}}};
}

io::Safetensors open_sealed_file(std::span<const std::byte> bytes, std::string_view format) {
  io::Safetensors file = io::Safetensors::parse(bytes);
  const auto says = [&](std::string_view key) {
    const auto entry = file.metadata.find(key);
    return entry == file.metadata.end() ? std::string() : entry->second;
  };
  if (says("qlearn") != format) refuse("it is not a qlearn {}", format);
  if (const auto version = to_integer(says("version")); version > format_version) {
    refuse("it has format version {}, and this qlearn reads up to {}. Upgrade qlearn", *version,
           format_version);
  }
  if (!file.is_intact()) refuse("it is damaged: its checksum does not match");
  return file;
}

std::vector<std::byte> sealed_bytes(io::Safetensors file, const Tensors& tensors) {
  for (const auto& [name, tensor] : tensors)
    file.tensors[name] = {tensor.dtype, tensor.shape, tensor.bytes};

  std::string header;
  std::vector<std::byte> bytes;
  for (const std::string_view piece : file.pieces(header)) {
    const auto raw = std::as_bytes(std::span(piece));
    bytes.insert(bytes.end(), raw.begin(), raw.end());
  }
  return bytes;
}

Tensors tensors_in(const io::Safetensors& file) {
  Tensors tensors;
  for (const auto& [key, view] : file.tensors) {
    tensors[key] = {view.dtype, view.shape, {view.bytes.begin(), view.bytes.end()}};
  }
  return tensors;
}

}  // namespace qlearn::run
