#include "net/http.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <array>
#include <exception>
#include <mutex>
#include <optional>

#include "base/duration.h"
#include "base/encoding.h"
#include "base/files.h"
#include "base/text.h"
#include "net/proxy.h"
#include "net/shared_library.h"
#include "net/url.h"

namespace crosscheck::net {

using CurlHandle = std::unique_ptr<CURL, void (*)(CURL*)>;

namespace {

struct Curl {
  SharedLibrary library{kCurlFile, "libcurl4"};
  CROSSCHECK_IMPORT(curl_global_init);
  CROSSCHECK_IMPORT(curl_easy_init);
  CROSSCHECK_IMPORT(curl_easy_cleanup);
  CROSSCHECK_IMPORT(curl_easy_reset);
  CROSSCHECK_IMPORT(curl_easy_perform);
  CROSSCHECK_IMPORT(curl_easy_strerror);
  CROSSCHECK_IMPORT(curl_slist_append);
  CROSSCHECK_IMPORT(curl_slist_free_all);
  // curl.h also has a macro of this name.
  decltype(::curl_easy_setopt)* const set_option = library.find<decltype(::curl_easy_setopt)>("curl_easy_setopt");
  const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
};

const Curl& curl() {
  static const Curl loaded;
  return loaded;
}

struct CurlListDeleter {
  void operator()(curl_slist* list) const { curl().curl_slist_free_all(list); }
};
using CurlList = std::unique_ptr<curl_slist, CurlListDeleter>;

void append_line(CurlList& list, const std::string& line) {
  if (line.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
    throw NetworkError(NetworkError::Kind::kRefused,
                       "the header " + line.substr(0, line.find_first_of(":\r\n")) + " holds a line break");
  }
  list.reset(curl().curl_slist_append(list.release(), line.c_str()));
}

NetworkError::Kind failure_kind(CURLcode code) {
  switch (code) {
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
      return NetworkError::Kind::kUnreachable;
    case CURLE_OPERATION_TIMEDOUT:
      return NetworkError::Kind::kTimeout;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_SSL_CACERT_BADFILE:
      return NetworkError::Kind::kTls;
    default:
      return NetworkError::Kind::kBroken;
  }
}

/// Where this distribution keeps its authorities, if anywhere. libcurl knows only the place of the one that built it.
const char* system_certificates() {
  static const char* const found = []() -> const char* {
    for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                             "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
      std::error_code ignored;
      if (fs::is_regular_file(file, ignored)) return file;
    }
    return nullptr;
  }();
  return found;
}

/// One request and its answer, with no redirect followed.
class Exchange {
 public:
  Exchange(CURL* handle, const HttpOptions& options, const HttpRequest& request, const Url& url)
      : handle_(handle), options_(options), request_(request), url_(url) {}
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() { curl().curl_easy_reset(handle_); }

  HttpResponse perform(const std::string& authorization) {
    set_target();
    set_message(authorization);
    set_tls();
    set_callbacks();
    const CURLcode code = curl().curl_easy_perform(handle_);
    if (thrown_) std::rethrow_exception(thrown_);
    const bool cut = request_.may_be_cut && response_.ok() && (code == CURLE_PARTIAL_FILE || code == CURLE_RECV_ERROR);
    if (code != CURLE_OK && !stopped_ && !cut) {
      fail(failure_kind(code), error_text_[0] != '\0' ? error_text_.data() : curl().curl_easy_strerror(code));
    }
    response_.url = url_.text();
    return std::move(response_);
  }

 private:
  template <typename Argument>
  void set(CURLoption option, Argument argument) {
    if (curl().set_option(handle_, option, argument) != CURLE_OK) {
      throw Error(fmt::format("libcurl refused option {}", static_cast<int>(option)), {},
                  "install libcurl 7.77 or later, built with OpenSSL");
    }
  }

  void set_pem(CURLoption option, const std::string& pem) {
    if (pem.empty()) return;
    curl_blob blob{const_cast<char*>(pem.data()), pem.size(), CURL_BLOB_COPY};
    set(option, &blob);
  }

  [[noreturn]] void fail(NetworkError::Kind kind, std::string_view reason) const {
    throw NetworkError(kind, fmt::format("{}://{}: {}", url_.scheme, url_.authority(), reason));
  }

  void set_target() {
    Url target = url_;
    if (!options_.tls.server_name.empty() && url_.scheme == "https") {
      // libcurl checks the certificate against the URL's host, so name the server there and connect elsewhere.
      target.host = options_.tls.server_name;
      append_line(connect_to_, "::" + url_.host + ":");
      append_line(headers_, "Host: " + url_.authority());
      set(CURLOPT_CONNECT_TO, connect_to_.get());
    }
    set(CURLOPT_URL, target.text().c_str());
    set(CURLOPT_PROXY, proxy_for(url_, options_.proxy, ProxySettings::from_environment()).c_str());
    set(CURLOPT_NOPROXY, "");
    // As in Go: a SOCKS proxy cannot ask for the user's Kerberos ticket.
    set(CURLOPT_SOCKS5_AUTH, static_cast<long>(CURLAUTH_BASIC));
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(options_.connect_timeout.count()));
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(request_.timeout.count()));
  }

  void set_message(const std::string& authorization) {
    if (request_.method == "HEAD") {
      set(CURLOPT_NOBODY, 1L);
    } else if (request_.method != "GET") {
      set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
      set(CURLOPT_POSTFIELDS, request_.body.data());
    }
    for (const Header& header : request_.headers) append_line(headers_, header.name + ": " + header.value);
    if (!authorization.empty()) append_line(headers_, "Authorization: " + authorization);
    append_line(headers_, "Expect:");
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_USERAGENT, "crosscheck");
    set(CURLOPT_ACCEPT_ENCODING, "gzip");
  }

  void set_tls() {
    const TlsOptions& tls = options_.tls;
    set(CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_TLSv1_2));
    set(CURLOPT_SSL_VERIFYPEER, tls.skip_verification ? 0L : 1L);
    set(CURLOPT_SSL_VERIFYHOST, tls.skip_verification ? 0L : 2L);
    set_pem(CURLOPT_SSLCERT_BLOB, tls.client_certificate);
    set_pem(CURLOPT_SSLKEY_BLOB, tls.client_key);
    set_pem(CURLOPT_CAINFO_BLOB, tls.ca);
    // Go's programs check an HTTPS proxy as they check the server.
    set(CURLOPT_PROXY_SSL_VERIFYPEER, tls.skip_verification ? 0L : 1L);
    set(CURLOPT_PROXY_SSL_VERIFYHOST, tls.skip_verification ? 0L : 2L);
    set_pem(CURLOPT_PROXY_CAINFO_BLOB, tls.ca);
    if (!tls.ca.empty()) {
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
      return;
    }
    const std::string file = environment_variable("SSL_CERT_FILE");
    const std::string folder = environment_variable("SSL_CERT_DIR");
    const char* const bundle = file.empty() ? system_certificates() : file.c_str();
    for (const CURLoption option : {CURLOPT_CAINFO, CURLOPT_PROXY_CAINFO}) {
      // With a folder alone, libcurl must not miss its own file.
      if (bundle != nullptr || !folder.empty()) set(option, bundle);
    }
    for (const CURLoption option : {CURLOPT_CAPATH, CURLOPT_PROXY_CAPATH}) {
      if (!folder.empty()) set(option, folder.c_str());
    }
  }

  void set_callbacks() {
    set(CURLOPT_ERRORBUFFER, error_text_.data());
    set(CURLOPT_HEADERFUNCTION, &deliver<&Exchange::take_header>);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &deliver<&Exchange::take_body>);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_XFERINFOFUNCTION, &tick);
    set(CURLOPT_XFERINFODATA, this);
    set(CURLOPT_NOPROGRESS, 0L);
  }

  /// Runs `step` inside a libcurl callback, which exceptions must not cross. Returns whether to go on.
  template <typename Step>
  bool guarded(Step step) noexcept {
    try {
      step();
    } catch (...) {
      thrown_ = std::current_exception();
    }
    return !thrown_ && !stopped_;
  }

  template <void (Exchange::*kTake)(std::string_view)>
  static std::size_t deliver(char* data, std::size_t /*always one*/, std::size_t size, void* context) {
    auto* self = static_cast<Exchange*>(context);
    const bool go_on = self->guarded([&] { (self->*kTake)({data, size}); });
    self->last_heard_ = std::chrono::steady_clock::now();
    return go_on ? size : 0;
  }

  static int tick(void* context, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    auto* self = static_cast<Exchange*>(context);
    return self->guarded([self] { self->check_patience(); }) ? 0 : 1;
  }

  void check_patience() {
    if (request_.cancelled && request_.cancelled()) stopped_ = true;
    const auto limit = request_.idle_timeout;
    if (limit.count() > 0 && std::chrono::steady_clock::now() - last_heard_ > limit) {
      fail(NetworkError::Kind::kTimeout, "nothing arrived for " + format_duration(limit));
    }
  }

  void take_header(std::string_view line) {
    constexpr std::size_t kMaxHeaders = 1000;
    if (line.starts_with("HTTP/")) {
      response_.status = static_cast<int>(parse_int(line.substr(line.find(' ') + 1, 3)).value_or(0));
      response_.headers.clear();
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      if (response_.headers.size() == kMaxHeaders) fail(NetworkError::Kind::kRefused, "too many headers");
      response_.headers.push_back({to_lower_ascii(line.substr(0, colon)), std::string(trim(line.substr(colon + 1)))});
    }
  }

  void take_body(std::string_view bytes) {
    if (request_.on_data && response_.ok()) {
      stopped_ = !request_.on_data(bytes);
    } else if (response_.body.size() + bytes.size() > request_.max_body_bytes) {
      fail(NetworkError::Kind::kRefused, fmt::format("the answer is larger than {} bytes", request_.max_body_bytes));
    } else {
      response_.body += bytes;
    }
  }

  CURL* handle_;
  const HttpOptions& options_;
  const HttpRequest& request_;
  const Url& url_;
  CurlList headers_;
  CurlList connect_to_;
  std::array<char, CURL_ERROR_SIZE> error_text_{};
  HttpResponse response_;
  std::exception_ptr thrown_;
  bool stopped_ = false;
  std::chrono::steady_clock::time_point last_heard_ = std::chrono::steady_clock::now();
};

bool is_http(const std::optional<Url>& url) { return url && (url->scheme == "http" || url->scheme == "https"); }

bool is_followed_redirect(const HttpRequest& request, const HttpResponse& response) {
  const int status = response.status;
  return request.follow_redirects && (request.method == "GET" || request.method == "HEAD") &&
         (status == 301 || status == 302 || status == 303 || status == 307 || status == 308);
}

Url redirect_target(const Url& from, const HttpResponse& response, const TlsOptions& tls) {
  const auto refuse = [&](std::string_view where) {
    return NetworkError(NetworkError::Kind::kRefused,
                        fmt::format("{} redirects {}", printable_url(from.text()), where));
  };
  const std::optional<Url> to = from.resolve(response.header("location"));
  if (response.header("location").empty() || !is_http(to)) throw refuse("to something that is not an HTTP URL");
  if (from.scheme == "https" && to->scheme != "https") throw refuse("from HTTPS to plain HTTP");
  if (to->origin() != from.origin() && !(tls.client_certificate.empty() && tls.server_name.empty())) {
    throw refuse("to " + to->authority() + ", which the TLS settings are not for");
  }
  return *to;
}

std::string authorization_in(const Url& url) {
  if (url.user_info.empty()) return {};
  const std::string pair = percent_decode(url.user_info).value_or(url.user_info);
  return "Basic " + base64_encode(has_substring(pair, ":") ? pair : pair + ":");
}

}  // namespace

/// Idle libcurl handles, each with its open connections.
class HttpClient::Connections {
 public:
  CurlHandle take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) {
      CurlHandle handle(curl().initialised == CURLE_OK ? curl().curl_easy_init() : nullptr, curl().curl_easy_cleanup);
      if (!handle) throw Error("cannot initialise libcurl");
      return handle;
    }
    CurlHandle handle = std::move(idle_.back());
    idle_.pop_back();
    return handle;
  }

  void give_back(CurlHandle handle) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(handle));
  }

 private:
  std::mutex mutex_;
  std::vector<CurlHandle> idle_;
};

std::string_view HttpResponse::header(std::string_view name) const {
  for (const Header& entry : headers) {
    if (entry.name == name) return entry.value;
  }
  return {};
}

HttpClient::HttpClient(HttpOptions options)
    : options_(std::move(options)), connections_(std::make_unique<Connections>()) {}

HttpClient::~HttpClient() = default;

HttpResponse HttpClient::send(const HttpRequest& request) const {
  if (options_.offline) {
    throw NetworkError(NetworkError::Kind::kOffline, "--offline forbids a request to " + printable_url(request.url));
  }
  std::optional<Url> url = Url::parse(request.url);
  if (!is_http(url)) {
    throw NetworkError(NetworkError::Kind::kRefused, "not an HTTP URL: " + printable_url(request.url));
  }
  const std::string trusted_origin = url->origin();
  const std::string authorization = request.authorization.empty() ? authorization_in(*url) : request.authorization;
  CurlHandle handle = connections_->take();
  for (int redirects = 0; redirects <= kMaxRedirects; ++redirects) {
    HttpResponse response = Exchange(handle.get(), options_, request, *url)
                                .perform(url->origin() == trusted_origin ? authorization : std::string());
    if (!is_followed_redirect(request, response)) {
      connections_->give_back(std::move(handle));
      return response;
    }
    url = redirect_target(*url, response, options_.tls);
  }
  throw NetworkError(NetworkError::Kind::kRefused,
                     fmt::format("{} redirects more than {} times", printable_url(request.url), kMaxRedirects));
}

HttpResponse HttpClient::get(std::string url) const { return send({.url = std::move(url)}); }

std::string basic_authorization(std::string_view user, std::string_view password) {
  return "Basic " + base64_encode(fmt::format("{}:{}", user, password));
}

}  // namespace crosscheck::net
