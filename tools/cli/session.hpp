#pragma once

#include <optional>
#include <string>

#include "cltally/input.hpp"
#include "io/host_array.hpp"
#include "io/key_column.hpp"
#include "io/result_writer.hpp"
#include "request.hpp"

namespace cltally::cli {

/// One command's arrays, device and output. It keeps the arrays alive while the device may be reading them.
class Session {
 public:
  /// Checks the output's place and reads the arrays. The device is opened later, so that bad input fails
  /// fast.
  Session(const Request& request, bool array_is_index);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] const ResultWriter& writer() const { return writer_; }
  [[nodiscard]] const Queue& queue();

  /// VALUES without the empty rows.
  [[nodiscard]] HostInput values();
  /// VALUES through its ids.
  [[nodiscard]] AnyInput gathered_values();
  /// VALUES with each element at the position of its row; the empty rows take no part.
  [[nodiscard]] AnyInput values_in_their_rows();
  [[nodiscard]] HostInput index() const { return positioned().input(); }
  [[nodiscard]] HostInput weights() const { return weights_.input(); }
  /// A group's keys. If they are text, these are places in key_names().
  [[nodiscard]] AnyArray keys() { return on_device(keys_.numbers); }
  [[nodiscard]] const std::optional<std::vector<std::string>>& key_names() const { return keys_.names; }
  [[nodiscard]] const HostArray& edges() const { return edges_; }

  /// The array whose positions the library reports: the indices or ids, or else the values.
  [[nodiscard]] const HostArray& positioned() const { return indices_ ? *indices_ : values_; }

  void write(const AnyArray& result) const;

 private:
  AnyArray on_device(HostArray& array);

  const Request& request_;
  ResultWriter writer_;
  HostArray values_;
  HostArray weights_;
  HostArray edges_;
  Keys keys_;
  std::optional<HostArray> indices_;
  std::optional<Queue> queue_;
};

}  // namespace cltally::cli
