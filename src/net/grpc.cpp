#include "net/grpc.h"

#include <fmt/core.h>
#include <nghttp2/nghttp2.h>

#include <algorithm>
#include <array>
#include <optional>
#include <thread>

#include "base/duration.h"
#include "base/encoding.h"
#include "base/text.h"
#include "net/socket.h"

namespace crosscheck::net {
namespace {

/// A flag for compression, then the length in four bytes.
constexpr std::size_t kGrpcPrefixBytes = 5;
constexpr std::int32_t kGrpcWindowBytes = 16 << 20;

/// One call in flight.
struct GrpcStream {
  std::string_view unsent;
  std::string received;
  std::string http_status;
  std::optional<std::int64_t> status;
  std::string message;
  bool too_large = false;
  bool closed = false;
  std::uint32_t close_code = 0;
};

NetworkError grpc_broken(const std::string& reason) { return {NetworkError::Kind::kBroken, reason}; }

std::string_view as_text(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

GrpcStream* stream_of(nghttp2_session* session, std::int32_t id) {
  return static_cast<GrpcStream*>(nghttp2_session_get_stream_user_data(session, id));
}

int on_grpc_header(nghttp2_session* session, const nghttp2_frame* frame, const std::uint8_t* name,
                   std::size_t name_size, const std::uint8_t* value, std::size_t value_size, std::uint8_t, void*) {
  GrpcStream* stream = stream_of(session, frame->hd.stream_id);
  if (stream == nullptr) return 0;
  const std::string_view key = as_text(name, name_size);
  const std::string_view text = as_text(value, value_size);
  if (key == ":status") stream->http_status = text;
  if (key == "grpc-status") stream->status = parse_int(text);
  if (key == "grpc-message") stream->message = percent_decode(text).value_or(std::string(text));
  return 0;
}

int on_grpc_data(nghttp2_session* session, std::uint8_t, std::int32_t id, const std::uint8_t* data, std::size_t size,
                 void*) {
  if (GrpcStream* stream = stream_of(session, id)) {
    stream->too_large = stream->too_large || stream->received.size() + size > kMaxGrpcMessageBytes;
    if (!stream->too_large) stream->received += as_text(data, size);
  }
  return 0;
}

int on_grpc_close(nghttp2_session* session, std::int32_t id, std::uint32_t code, void*) {
  if (GrpcStream* stream = stream_of(session, id)) {
    stream->closed = true;
    stream->close_code = code;
  }
  return 0;
}

ssize_t provide_grpc_data(nghttp2_session* session, std::int32_t id, std::uint8_t* buffer, std::size_t capacity,
                          std::uint32_t* flags, nghttp2_data_source*, void*) {
  GrpcStream* stream = stream_of(session, id);
  if (stream == nullptr) return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
  const std::size_t count = stream->unsent.copy(reinterpret_cast<char*>(buffer), capacity);
  stream->unsent.remove_prefix(count);
  if (stream->unsent.empty()) *flags |= NGHTTP2_DATA_FLAG_EOF;
  return static_cast<ssize_t>(count);
}

nghttp2_nv grpc_field(std::string_view name, std::string_view value) {
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  };
  return {bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE};
}

std::string grpc_prefix(std::size_t size) {
  return {'\0', static_cast<char>(size >> 24), static_cast<char>(size >> 16), static_cast<char>(size >> 8),
          static_cast<char>(size)};
}

GrpcReply reply_of(GrpcStream& stream) {
  if (!stream.status && stream.close_code != NGHTTP2_NO_ERROR) {
    throw grpc_broken(fmt::format("the server reset the call ({})", nghttp2_http2_strerror(stream.close_code)));
  }
  if (!stream.status) throw grpc_broken("the answer is not gRPC (HTTP status " + stream.http_status + ")");
  if (*stream.status != kGrpcOk) return {.status = static_cast<int>(*stream.status), .message = stream.message};
  if (stream.received.size() < kGrpcPrefixBytes ||
      !stream.received.starts_with(grpc_prefix(stream.received.size() - kGrpcPrefixBytes))) {
    throw grpc_broken("the answer is not one uncompressed message");
  }
  return {.body = std::move(stream.received.erase(0, kGrpcPrefixBytes))};
}

Socket connect_when_listening(const HostPort& address, Deadline give_up, Deadline deadline) {
  while (true) {
    try {
      return Socket::connect(address, deadline);
    } catch (const NetworkError& error) {
      if (error.kind() != NetworkError::Kind::kUnreachable || std::chrono::steady_clock::now() >= give_up) throw;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

}  // namespace

class GrpcChannel::Connection {
 public:
  explicit Connection(Socket socket) : socket_(std::move(socket)) {
    nghttp2_session_callbacks* callbacks = nullptr;
    if (nghttp2_session_callbacks_new(&callbacks) != 0) throw std::bad_alloc();
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_grpc_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_grpc_data);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_grpc_close);
    const int created = nghttp2_session_client_new(&session_, callbacks, nullptr);
    nghttp2_session_callbacks_del(callbacks);
    if (created != 0) throw std::bad_alloc();
    const std::array<nghttp2_settings_entry, 2> settings{
        {{NGHTTP2_SETTINGS_ENABLE_PUSH, 0}, {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, kGrpcWindowBytes}}};
    nghttp2_submit_settings(session_, NGHTTP2_FLAG_NONE, settings.data(), settings.size());
    nghttp2_session_set_local_window_size(session_, NGHTTP2_FLAG_NONE, 0, kGrpcWindowBytes);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { nghttp2_session_del(session_); }

  /// Reads what arrived while it was idle, which may be a goodbye.
  bool still_usable(Deadline deadline) {
    try {
      while (socket_.readable()) receive(deadline);
    } catch (const NetworkError&) {
      return false;
    }
    return nghttp2_session_check_request_allowed(session_) != 0;
  }

  /// After an exception the connection must be dropped: the session still points at the call.
  GrpcReply call(std::string_view authority, std::string_view method, std::string_view request, Deadline deadline) {
    const std::string framed = grpc_prefix(request.size()).append(request);
    GrpcStream stream{.unsent = framed};
    const std::array fields{grpc_field(":method", "POST"),
                            grpc_field(":scheme", "http"),
                            grpc_field(":path", method),
                            grpc_field(":authority", authority),
                            grpc_field("content-type", "application/grpc"),
                            grpc_field("te", "trailers"),
                            grpc_field("user-agent", "crosscheck")};
    const nghttp2_data_provider body{.source = {}, .read_callback = provide_grpc_data};
    const std::int32_t id = nghttp2_submit_request(session_, nullptr, fields.data(), fields.size(), &body, &stream);
    if (id < 0) throw grpc_broken(nghttp2_strerror(id));
    // The status comes last, and may come before the server has read all of the request.
    while (!stream.closed && !stream.status) {
      flush(deadline);
      if (nghttp2_session_want_read(session_) == 0) throw grpc_broken("the server does not speak cleartext HTTP/2");
      receive(deadline);
      if (stream.too_large) {
        throw NetworkError(NetworkError::Kind::kRefused,
                           fmt::format("the answer is larger than {} bytes", kMaxGrpcMessageBytes));
      }
    }
    nghttp2_session_set_stream_user_data(session_, id, nullptr);
    return reply_of(stream);
  }

 private:
  void flush(Deadline deadline) {
    std::string pending;
    const std::uint8_t* bytes = nullptr;
    while (const ssize_t count = nghttp2_session_mem_send(session_, &bytes)) {
      if (count < 0) throw grpc_broken(nghttp2_strerror(static_cast<int>(count)));
      pending += as_text(bytes, static_cast<std::size_t>(count));
    }
    socket_.write(pending, deadline);
  }

  void receive(Deadline deadline) {
    const std::size_t count = socket_.read(buffer_, deadline);
    if (count == 0) throw grpc_broken("the server closed the connection: it has crashed, or it expects TLS");
    const ssize_t used = nghttp2_session_mem_recv(session_, reinterpret_cast<std::uint8_t*>(buffer_.data()), count);
    if (used < 0) throw grpc_broken(nghttp2_strerror(static_cast<int>(used)));
  }

  Socket socket_;
  nghttp2_session* session_ = nullptr;
  std::array<char, 65536> buffer_{};
};

std::string_view grpc_status_name(int status) {
  static constexpr std::array<std::string_view, 17> kNames{
      "OK",        "CANCELLED",      "UNKNOWN",           "INVALID_ARGUMENT",   "DEADLINE_EXCEEDED",
      "NOT_FOUND", "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION",
      "ABORTED",   "OUT_OF_RANGE",   "UNIMPLEMENTED",     "INTERNAL",           "UNAVAILABLE",
      "DATA_LOSS", "UNAUTHENTICATED"};
  const auto index = static_cast<std::size_t>(status);
  return index < kNames.size() ? kNames[index] : "UNKNOWN";
}

GrpcChannel::GrpcChannel(std::string_view address, GrpcOptions options) : options_(std::move(options)) {
  constexpr std::string_view kDnsScheme = "dns:///";
  if (address.starts_with(kDnsScheme)) address.remove_prefix(kDnsScheme.size());
  HostPort parsed = HostPort::parse(address);
  if (parsed.host.empty()) parsed.host = "localhost";
  address_ = parsed.text();
}

GrpcChannel::~GrpcChannel() = default;

GrpcReply GrpcChannel::call(std::string_view method, std::string_view request) {
  if (options_.offline) throw NetworkError(NetworkError::Kind::kOffline, "--offline forbids a call to " + address_);
  if (request.size() > kMaxGrpcMessageBytes) {
    throw NetworkError(NetworkError::Kind::kRefused,
                       fmt::format("the request is larger than {} bytes", kMaxGrpcMessageBytes));
  }
  const Deadline start = std::chrono::steady_clock::now();
  const Deadline deadline = start + options_.timeout;
  std::unique_ptr<Connection> connection;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    connection = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!connection || !connection->still_usable(deadline)) {
    const Deadline give_up = start + std::min(options_.wait_for_server, options_.timeout);
    connection = std::make_unique<Connection>(
        options_.connect ? options_.connect(deadline)
                         : connect_when_listening(HostPort::parse(address_), give_up, deadline));
  }
  try {
    GrpcReply reply = connection->call(address_, method, request, deadline);
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(connection));
    return reply;
  } catch (const NetworkError& error) {
    const bool slow = error.kind() == NetworkError::Kind::kTimeout;
    throw NetworkError(error.kind(), slow ? address_ + " did not answer within " + format_duration(options_.timeout)
                                          : address_ + ": " + error.what());
  }
}

}  // namespace crosscheck::net
