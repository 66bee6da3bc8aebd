#include "net/http_server.h"

#include <fmt/core.h>

#include <array>
#include <exception>
#include <optional>

#include "base/text.h"

namespace crosscheck::net {
namespace {

constexpr int kServerThreads = 4;
constexpr std::chrono::seconds kClientPatience(20);
constexpr std::chrono::milliseconds kStopCheckInterval(50);

/// Returns false at the end of the stream, or at the size limit.
bool receive_more(const Socket& client, std::string& received, Deadline deadline) {
  std::array<char, 4096> buffer{};
  const std::size_t count = client.read(buffer, deadline);
  received.append(buffer.data(), count);
  return count > 0 && received.size() <= kMaxServedRequestBytes;
}

std::optional<ServedRequest> parse_request_head(std::string_view head) {
  const std::vector<std::string_view> lines = split(head, '\n');
  const std::vector<std::string_view> words = split(lines.front(), ' ');
  if (words.size() != 3) return std::nullopt;
  const std::size_t mark = words[1].find('?');
  ServedRequest request{.method = std::string(words[0]), .path = std::string(words[1].substr(0, mark))};
  if (mark != std::string_view::npos) request.query = words[1].substr(mark + 1);
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const std::size_t colon = lines[i].find(':');
    if (colon == std::string_view::npos) return std::nullopt;
    request.headers.push_back(
        {to_lower_ascii(lines[i].substr(0, colon)), std::string(trim(lines[i].substr(colon + 1)))});
  }
  return request;
}

std::optional<ServedRequest> receive_request(const Socket& client, Deadline deadline) {
  constexpr std::string_view kEndOfHead = "\r\n\r\n";
  std::string received;
  while (!has_substring(received, kEndOfHead)) {
    // A TLS handshake would otherwise wait for a blank line that never comes.
    if (!receive_more(client, received, deadline) || received[0] < 'A' || received[0] > 'Z') return std::nullopt;
  }
  const std::size_t head_size = received.find(kEndOfHead);
  std::optional<ServedRequest> request = parse_request_head(std::string_view(received).substr(0, head_size));
  if (!request) return std::nullopt;
  received.erase(0, head_size + kEndOfHead.size());
  const std::int64_t length = parse_int(request->header("content-length")).value_or(0);
  while (static_cast<std::int64_t>(received.size()) < length) {
    if (!receive_more(client, received, deadline)) return std::nullopt;
  }
  request->body = std::move(received);
  return request;
}

}  // namespace

std::string_view ServedRequest::header(std::string_view name) const {
  for (const Header& entry : headers) {
    if (entry.name == name) return entry.value;
  }
  return {};
}

HttpServer::HttpServer(const HostPort& address, Handler handler)
    : listener_(Socket::listen(address)), handler_(std::move(handler)) {
  for (int i = 0; i < kServerThreads; ++i) {
    workers_.emplace_back([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        const std::optional<Socket> client = listener_.accept(std::chrono::steady_clock::now() + kStopCheckInterval);
        try {
          if (client) serve(*client);
        } catch (const NetworkError&) {
          // A client that hangs up or stalls loses only its own answer.
        }
      }
    });
  }
}

void HttpServer::serve(const Socket& client) const {
  const Deadline deadline = std::chrono::steady_clock::now() + kClientPatience;
  const std::optional<ServedRequest> request = receive_request(client, deadline);
  HttpResponse response{.status = 400};
  try {
    if (request) response = handler_(*request);
  } catch (const std::exception&) {
    response = {.status = 500};
  }
  std::string head = fmt::format("HTTP/1.1 {} {}\r\nConnection: close\r\nContent-Length: {}\r\n", response.status,
                                 response.ok() ? "OK" : "Not OK", response.body.size());
  for (const Header& header : response.headers) head += header.name + ": " + header.value + "\r\n";
  client.write(head + "\r\n", deadline);
  if (request && request->method != "HEAD") client.write(response.body, deadline);
}

}  // namespace crosscheck::net
