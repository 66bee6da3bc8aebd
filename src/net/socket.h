#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace crosscheck::net {

using Deadline = std::chrono::steady_clock::time_point;

struct HostPort {
  /// An IPv6 address has no brackets. Empty means every interface, when listening.
  std::string host;
  std::uint16_t port = 0;

  /// Reads `HOST:PORT`, `[V6]:PORT` or `:PORT`. Throws Error otherwise.
  static HostPort parse(std::string_view text);
  std::string text() const;
};

/// A TCP socket. Failures and missed deadlines throw NetworkError.
class Socket {
 public:
  /// `unconnected` is a socket to use, if it has to be a particular one.
  static Socket connect(const HostPort& address, Deadline deadline, Descriptor unconnected = Descriptor());
  /// Port 0 asks for any free port.
  static Socket listen(const HostPort& address);

  Socket(Socket&& other) noexcept;
  Socket& operator=(Socket&& other) noexcept;
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket();

  /// Returns nothing if nobody connects in time.
  std::optional<Socket> accept(Deadline deadline) const;
  /// Waits for at least one byte. Returns 0 when the peer has closed.
  std::size_t read(std::span<char> buffer, Deadline deadline) const;
  void write(std::string_view bytes, Deadline deadline) const;
  /// Whether `read` would return at once.
  bool readable() const;
  std::uint16_t local_port() const;

 private:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  bool wait(short events, Deadline deadline) const;

  int descriptor_ = -1;
};

/// A port on 127.0.0.1 that was free a moment ago, for a program that is about to be started.
std::uint16_t free_loopback_port();

}  // namespace crosscheck::net
