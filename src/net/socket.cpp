#include "net/socket.h"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <fcntl.h>
#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>
#include <utility>

#include "base/streams.h"
#include "base/text.h"
#include "net/http.h"

namespace crosscheck::net {
namespace {

using AddressList = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

std::string system_message(int code) { return std::generic_category().message(code); }

AddressList look_up(const HostPort& address, int flags) {
  addrinfo hints{};
  hints.ai_flags = flags | AI_NUMERICSERV;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const int code = getaddrinfo(address.host.empty() ? nullptr : address.host.c_str(),
                               std::to_string(address.port).c_str(), &hints, &found);
  if (code != 0) {
    throw NetworkError(NetworkError::Kind::kUnreachable,
                       fmt::format("cannot resolve {}: {}", address.host, gai_strerror(code)));
  }
  return {found, &freeaddrinfo};
}

int open_socket(const addrinfo& address) { return open_stream_socket(address.ai_family); }

void switch_on(int descriptor, int level, int option) {
  const int on = 1;
  setsockopt(descriptor, level, option, &on, sizeof on);
}

}  // namespace

HostPort HostPort::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const auto port = colon == std::string_view::npos ? std::nullopt : parse_int(text.substr(colon + 1));
  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (!port || *port < 0 || *port > 65535 || host.find_first_of(bracketed ? "/ " : "/ :") != std::string_view::npos) {
    throw Error(fmt::format("`{}` is not an address", text), {}, "write HOST:PORT, such as 127.0.0.1:9443");
  }
  return {std::string(host), static_cast<std::uint16_t>(*port)};
}

std::string HostPort::text() const {
  return has_substring(host, ":") ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

Socket Socket::connect(const HostPort& address, Deadline deadline, Descriptor unconnected) {
  const AddressList candidates = look_up(address, 0);
  int failure = 0;
  for (const addrinfo* candidate = candidates.get(); candidate != nullptr; candidate = candidate->ai_next) {
    Socket socket(unconnected ? ::fcntl(unconnected.get(), F_DUPFD_CLOEXEC, 0) : open_socket(*candidate));
    failure = ::connect(socket.descriptor_, candidate->ai_addr, candidate->ai_addrlen) == 0 ? 0 : errno;
    if (failure == EINPROGRESS) {
      if (!socket.wait(POLLOUT, deadline)) {
        throw NetworkError(NetworkError::Kind::kTimeout, "timed out connecting to " + address.text());
      }
      socklen_t size = sizeof failure;
      getsockopt(socket.descriptor_, SOL_SOCKET, SO_ERROR, &failure, &size);
    }
    if (failure == 0) {
      switch_on(socket.descriptor_, IPPROTO_TCP, TCP_NODELAY);
      return socket;
    }
  }
  throw NetworkError(NetworkError::Kind::kUnreachable,
                     fmt::format("cannot connect to {}: {}", address.text(), system_message(failure)));
}

Socket Socket::listen(const HostPort& address) {
  const AddressList found = look_up(address, AI_PASSIVE);
  std::vector<const addrinfo*> candidates;
  for (const addrinfo* next = found.get(); next != nullptr; next = next->ai_next) candidates.push_back(next);
  // The IPv6 wildcard takes IPv4 connections too.
  std::stable_partition(candidates.begin(), candidates.end(),
                        [&](const addrinfo* one) { return address.host.empty() && one->ai_family == AF_INET6; });
  int failure = 0;
  for (const addrinfo* candidate : candidates) {
    Socket socket(open_socket(*candidate));
    switch_on(socket.descriptor_, SOL_SOCKET, SO_REUSEADDR);
    if (::bind(socket.descriptor_, candidate->ai_addr, candidate->ai_addrlen) == 0 &&
        ::listen(socket.descriptor_, SOMAXCONN) == 0) {
      return socket;
    }
    failure = errno;
  }
  throw NetworkError(NetworkError::Kind::kUnreachable,
                     fmt::format("cannot listen on {}: {}", address.text(), system_message(failure)));
}

Socket::Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}

Socket& Socket::operator=(Socket&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

Socket::~Socket() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

bool Socket::wait(short events, Deadline deadline) const {
  constexpr std::int64_t kLongestPollMilliseconds = 60'000;
  while (true) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    pollfd watched{descriptor_, events, 0};
    const auto patience = static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, kLongestPollMilliseconds));
    if (::poll(&watched, 1, patience) > 0) return true;
    if (left.count() <= 0) return false;
  }
}

std::optional<Socket> Socket::accept(Deadline deadline) const {
  if (!wait(POLLIN, deadline)) return std::nullopt;
  const int accepted = accept_connection(descriptor_);
  if (accepted < 0) return std::nullopt;
  return Socket(accepted);
}

std::size_t Socket::read(std::span<char> buffer, Deadline deadline) const {
  while (std::chrono::steady_clock::now() < deadline && wait(POLLIN, deadline)) {
    const ssize_t count = ::recv(descriptor_, buffer.data(), buffer.size(), 0);
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno != EAGAIN && errno != EINTR) throw NetworkError(NetworkError::Kind::kBroken, system_message(errno));
  }
  throw NetworkError(NetworkError::Kind::kTimeout, "timed out");
}

void Socket::write(std::string_view bytes, Deadline deadline) const {
  while (!bytes.empty()) {
    const ssize_t count = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno != EAGAIN && errno != EINTR) {
      throw NetworkError(NetworkError::Kind::kBroken, system_message(errno));
    } else if (!wait(POLLOUT, deadline)) {
      throw NetworkError(NetworkError::Kind::kTimeout, "timed out");
    }
  }
}

bool Socket::readable() const { return wait(POLLIN, Deadline()); }

std::uint16_t Socket::local_port() const {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  getsockname(descriptor_, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.ss_family == AF_INET6 ? reinterpret_cast<sockaddr_in6*>(&address)->sin6_port
                                             : reinterpret_cast<sockaddr_in*>(&address)->sin_port);
}

std::uint16_t free_loopback_port() { return Socket::listen({"127.0.0.1", 0}).local_port(); }

}  // namespace crosscheck::net
