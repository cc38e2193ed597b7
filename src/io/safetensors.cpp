#include "io/safetensors.hpp"

#include <bit>
#include <cstdint>
#include <cstring>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <xxhash.h>

#include "core/fail.hpp"
#include "core/memory.hpp"

namespace qlearn::io {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

using Json = nlohmann::json;
constexpr std::string_view checksum_key = "checksum";
constexpr std::string_view metadata_key = "__metadata__";
constexpr std::size_t length_bytes = 8;
constexpr std::size_t longest_header = 100'000'000;  // The format's own limit.
constexpr int most_header_parts = 30'000;            // About 2,000 tensors.

std::size_t size_of(std::string_view dtype) {
  if (dtype == "U8") return 1;
  if (dtype == "F32" || dtype == "I32" || dtype == "U32") return 4;
  if (dtype == "F64" || dtype == "U64") return 8;
  refuse("it holds a tensor of the unknown type '{}'", dtype);
}

std::string checksum_of(const Safetensors& file) {
  XXH64_hash_t hash = 0;
  const auto add = [&](const auto& data) {
    hash = XXH3_64bits_withSeed(data.data(), data.size(), hash);
  };
  for (const auto& [key, text] : file.metadata) {
    if (key == checksum_key) continue;
    add(key);
    add(text);
  }
  for (const auto& [name, view] : file.tensors) {
    add(fmt::format("{} {} {}", name, view.dtype, fmt::join(view.shape, " ")));
    add(view.bytes);
  }
  return fmt::format("{:016x}", hash);
}

Safetensors::View view_of(const Json& entry, std::span<const std::byte> data) {
  Safetensors::View view{entry.at("dtype"), entry.at("shape"), {}};
  std::size_t size = size_of(view.dtype);
  for (const std::size_t extent : view.shape) {
    if (__builtin_mul_overflow(size, extent, &size)) refuse("a tensor's shape is too large");
  }
  const auto [begin, end] = entry.at("data_offsets").get<std::pair<std::size_t, std::size_t>>();
  if (end > data.size()) refuse("it is cut short");
  if (begin > end || end - begin != size) refuse("a tensor's size does not fit its shape");
  view.bytes = data.subspan(begin, size);
  return view;
}

}  // namespace

Safetensors Safetensors::parse(std::span<const std::byte> file) try {
  std::uint64_t length = 0;
  if (file.size() < length_bytes) refuse("it is cut short");
  std::memcpy(&length, file.data(), length_bytes);
  if (length > longest_header) refuse("it is not a safetensors file");
  if (length > file.size() - length_bytes) refuse("it is cut short");

  const auto* text = reinterpret_cast<const char*>(file.data()) + length_bytes;
  const Json header = Json::parse(text, text + length,
                                  [parts = 0](int depth, auto /*event*/, Json& /*value*/) mutable {
                                    if (depth > 3) refuse("its header is nested too deeply");
                                    if (++parts > most_header_parts)
                                      refuse("its header has too many entries");
                                    return true;
                                  });
  Safetensors contents;
  std::size_t unclaimed = file.size() - length_bytes - length;
  for (const auto& [name, entry] : header.items()) {
    if (name == metadata_key) {
      for (const auto& [key, value] : entry.items())
        contents.metadata[key] = value.get<std::string>();
    } else {
      const View& view = contents.tensors[name] =
          view_of(entry, file.subspan(length_bytes + length));
      if (view.bytes.size() > unclaimed) refuse("its tensors overlap");
      unclaimed -= view.bytes.size();
    }
  }
  return contents;
} catch (const Json::exception&) {
  refuse("its header is damaged");
}

bool Safetensors::is_intact() const {
  const auto stored = metadata.find(checksum_key);
  return stored != metadata.end() && stored->second == checksum_of(*this);
}

std::vector<std::string_view> Safetensors::pieces(std::string& header) const {
  Json index = {{metadata_key, metadata}};
  index[metadata_key][checksum_key] = checksum_of(*this);
  std::vector<std::string_view> all(1);
  std::size_t offset = 0;
  // Wider types go first, so that every tensor is aligned.
  for (const std::size_t width : {8, 4, 1}) {
    for (const auto& [name, view] : tensors) {
      if (size_of(view.dtype) != width) continue;
      const std::size_t begin = std::exchange(offset, offset + view.bytes.size());
      index[name] = {
          {"dtype", view.dtype}, {"shape", view.shape}, {"data_offsets", {begin, offset}}};
      all.emplace_back(reinterpret_cast<const char*>(view.bytes.data()), view.bytes.size());
    }
  }
  header = index.dump();
  const std::uint64_t length = round_up(header.size(), length_bytes);
  if (length > longest_header) fail("the labels take more than {} bytes", longest_header);
  header.resize(length, ' ');
  header.insert(0, reinterpret_cast<const char*>(&length), length_bytes);
  all.front() = header;
  return all;
}

}  // namespace qlearn::io
