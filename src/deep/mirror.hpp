#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "core/fail.hpp"
#include "core/memory.hpp"
#include "nn/array.hpp"

namespace qlearn::deep {

/// Bytes that the host writes and a back end reads, up to a set count. A GPU has a copy of its own.
/// The host's memory is touched only as it fills.
class Mirror {
 public:
  Mirror(std::size_t capacity, const nn::Memory& memory) {
    bytes_.reserve(capacity);
    if (!memory.is_host()) copy_.emplace(capacity, memory);
  }

  std::size_t size() const { return bytes_.size(); }
  const std::byte* on_host() const { return bytes_.data(); }
  void clear() { bytes_.clear(); }

  /// Room to write in, which may lie just past the end.
  std::byte* edit(std::size_t offset, std::size_t count) {
    if (offset + count > bytes_.size()) bytes_.resize(offset + count);
    if (copy_ && offset != unsent_end_) {
      send();
      unsent_begin_ = offset;
    }
    unsent_end_ = offset + count;
    return &bytes_[offset];
  }

  /// Where the back end finds all that was written.
  const std::byte* published() {
    if (!copy_) return bytes_.data();
    send();
    return copy_->data();
  }

  void keep(Archive& archive, std::string_view name) {
    const std::size_t capacity = bytes_.capacity();
    archive.resizable(name, bytes_);
    if (bytes_.size() > capacity)
      refuse("the saved replay buffer is for another world or buffer_size");
    if (!archive.restoring()) return;
    unsent_begin_ = 0;
    unsent_end_ = bytes_.size();
  }

 private:
  void send() {
    copy_->memory().copy(copy_->data() + unsent_begin_, bytes_.data() + unsent_begin_,
                         unsent_end_ - unsent_begin_);
    unsent_begin_ = unsent_end_;
  }

  AlignedVector<std::byte> bytes_;
  std::optional<nn::Array<std::byte>> copy_;
  std::size_t unsent_begin_ = 0, unsent_end_ = 0;
};

}  // namespace qlearn::deep
