#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace qlearn::io {

/// The contents of a safetensors file, as views of memory that someone else owns.
struct Safetensors {
  struct View {
    std::string dtype;
    std::vector<std::size_t> shape;
    std::span<const std::byte> bytes;
  };

  /// Reads a file's bytes. Refuses what is cut short or malformed. `is_intact` tests the rest.
  static Safetensors parse(std::span<const std::byte> file);

  /// Whether the checksum that `pieces` put in the metadata still fits everything else.
  bool is_intact() const;

  /// The file, in pieces to be laid end to end. The first is a view of `header`.
  std::vector<std::string_view> pieces(std::string& header) const;

  std::map<std::string, std::string, std::less<>> metadata;
  std::map<std::string, View, std::less<>> tensors;
};

}  // namespace qlearn::io
