#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"
#include "gotemplate/sprig/topics.h"

namespace crosscheck::gotemplate::sprig {
namespace {

/// Go's `path.Clean`.
std::string clean_path(std::string_view path) {
  const bool rooted = path.starts_with('/');
  std::vector<std::string> kept;
  for (const std::string_view segment : split(path, '/')) {
    if (segment == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else if (!segment.empty() && segment != "." && !(segment == ".." && rooted)) {
      kept.emplace_back(segment);
    }
  }
  return rooted ? "/" + join(kept, "/") : kept.empty() ? "." : join(kept, "/");
}

Value base_name(Call& call) {
  const std::string path = call.str(0).substr(0, call.str(0).find_last_not_of('/') + 1);
  return call.str(0).empty() ? "." : path.empty() ? "/" : path.substr(path.rfind('/') + 1);
}

Value extension(Call& call) {
  const std::size_t mark = call.str(0).find_last_of("./");
  return mark != std::string::npos && call.str(0)[mark] == '.' ? call.str(0).substr(mark) : "";
}

std::string unescaped(const std::string& part) {
  const std::optional<std::string> text = percent_decode(part);
  if (!text) throw Error(fmt::format("unable to parse url: invalid escape in \"{}\"", part));
  return *text;
}

std::string escaped_except(std::string_view text, std::string_view kept) {
  std::string out;
  for (const char& c : text) out += has_substring(kept, {&c, 1}) ? std::string(1, c) : percent_encode({&c, 1});
  return out;
}

std::string canonical_userinfo(const std::string& text) {
  const auto recoded = [](const std::string& part) { return escaped_except(unescaped(part), "$&+,;="); };
  const std::size_t colon = text.find(':');
  return recoded(text.substr(0, colon)) + (colon == std::string::npos ? "" : ":" + recoded(text.substr(colon + 1)));
}

Value parse_url(Call& call) {
  static const RE2 shape(
      R"((?:([A-Za-z][A-Za-z0-9+.-]*):)?(?://(?:([^/?#]*)@)?((?:\[([^\]/?#]*)\]|([^/?#: ]*))(?::\d*)?))?)"
      R"(([^?#]*)(?:\?([^#]*))?(?:#(.*))?)");
  std::string scheme;
  std::string userinfo;
  std::string host;
  std::string address;
  std::string name;
  std::string path;
  std::string query;
  std::string fragment;
  const std::string& url = call.str(0);
  const bool matches = RE2::FullMatch(url, shape, &scheme, &userinfo, &host, &address, &name, &path, &query, &fragment);
  const bool relative = !path.empty() && path[0] != '/';
  if (!matches || std::any_of(url.begin(), url.end(), [](unsigned char c) { return c < ' '; }) ||
      (relative && (!host.empty() || (scheme.empty() && path.find(':') < path.find('/'))))) {
    throw Error(fmt::format("unable to parse url \"{}\"", url));
  }
  const bool opaque = relative && !scheme.empty();
  return Value::map({{"scheme", to_lower_ascii(scheme)},
                     {"userinfo", canonical_userinfo(userinfo)},
                     {"host", host},
                     {"hostname", address + name},
                     {"path", opaque ? "" : unescaped(path)},
                     {"opaque", opaque ? path : ""},
                     {"query", query},
                     {"fragment", unescaped(fragment)}});
}

Value join_url(Call& call) {
  const auto part = [&](std::string_view key) {
    const Value value = call[0].get(key);
    if (!value.is_missing() && !value.is_string()) throw Error(fmt::format("the {} of a URL must be a string", key));
    return value.str();
  };
  const auto optional = [](std::string_view before, const std::string& text, std::string_view after) {
    return text.empty() ? "" : fmt::format("{}{}{}", before, text, after);
  };
  const std::string host = escaped_except(part("host"), "!$&'()*+,;=:[]<>\"");
  const std::string authority = optional("", canonical_userinfo(part("userinfo")), "@") + host;
  const std::string path = escaped_except(part("path"), "$&+,/:;=@");
  std::string url = optional("", part("scheme"), ":");
  if (!part("opaque").empty()) {
    url += part("opaque");
  } else {
    if (!authority.empty() || (!url.empty() && !path.empty())) url += "//" + authority;
    url += optional(host.empty() || path.starts_with('/') ? "" : "/", path, "");
  }
  return url + optional("?", part("query"), "") + optional("#", escaped_except(part("fragment"), "$&+,/:;=?@!()*"), "");
}

}  // namespace

void add_paths(Functions& functions) {
  const std::initializer_list<Definition> definitions = {
      {"base", "s", base_name, "osBase"},
      {"dir", "s", [](Call& c) -> Value { return clean_path(c.str(0).substr(0, c.str(0).rfind('/') + 1)); }, "osDir"},
      {"clean", "s", [](Call& c) -> Value { return clean_path(c.str(0)); }, "osClean"},
      {"ext", "s", extension, "osExt"},
      {"isAbs", "s", [](Call& c) -> Value { return c.str(0).starts_with('/'); }, "osIsAbs"},
      {"urlParse", "s", parse_url},
      {"urlJoin", "m", join_url},
  };
  add(functions, definitions);
}

}  // namespace crosscheck::gotemplate::sprig
