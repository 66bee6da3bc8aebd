#include "checks/made_up/plausible.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <span>
#include <vector>

#include "base/text.h"
#include "checks/search/generator.h"
#include "checks/search/pattern_sample.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

struct Usual {
  std::string_view endings;  ///< Of the name in lower case, with spaces between.
  /// `#` stands for a digit, `%` for a letter and `@` for a part of the world, which vary with the choice.
  std::string_view value;
};

// The first that fits wins, so a longer ending stands before one that it ends in.
constexpr Usual kUsualStrings[] = {
    {"cidr cidrblock cidrrange iprange addressspace addressprefix", "10.#.0.0/16"},
    {"availabilityzone", "@-1%"},
    {"hostname host domain domainname dnsname dnszone fqdn endpoint", "app#.example.org"},
    {"region", "@-#"},
    {"zone", "@-1%"},
    {"arn", "arn:aws:iam::12345678901#:role/example"},
    {"accountid account", "12345678901#"},
    {"subscriptionid tenantid clientid objectid principalid uuid guid", "123e4567-e89b-42d3-a456-42661417400#"},
    {"vpcid", "vpc-0123456789abcdef#"},
    {"subnetid", "subnet-0123456789abcdef#"},
    {"securitygroupid", "sg-0123456789abcdef#"},
    {"ipaddress ipv4", "192.0.2.#"},
    {"email", "team#@example.org"},
    {"url uri issuer", "https://example.org/app#"},
    {"image", "registry.example.org/app:1.#.0"},
    {"repository repo", "registry.example.org/app#"},
    {"version tag", "1.#.0"},
    {"cpu", "#00m"},
    {"memory storage storagesize disksize volumesize capacity disk", "#Gi"},
    {"schedule cron", "0 # * * *"},
    {"timeout interval duration ttl period", "#0s"},
    {"instancetype instanceclass machinetype", "m#.large"},
    {"apiversion", "v#"},
    {"path", "/data#"},
    {"port", "808#"},
    {"replicas count number size days", "#"},
    {"json policydocument", "{\"example\": #}"},
};

constexpr Usual kUsualTypes[] = {
    {"enabled disabled", "boolean"},
    {"port replicas count days", "integer"},
    {"tags labels annotations selector values resources", "object"},
};

// Without the separators and the case in which people differ.
std::string plain_name(std::string_view name) {
  return replace_all(replace_all(to_lower_ascii(name), "_", ""), "-", "");
}

std::string_view usual_for(std::span<const Usual> table, std::string_view name) {
  const std::string plain = plain_name(name);
  for (const Usual& usual : table) {
    for (const std::string_view ending : split(usual.endings, ' ')) {
      if (plain.ends_with(ending) && (ending != "version" || plain != "apiversion")) return usual.value;
    }
  }
  return {};
}

std::string varied(std::string_view form, std::size_t choice) {
  constexpr std::size_t kDigits = 9;
  return replace_all(replace_all(replace_all(form, "@", choice % 2 == 0 ? "eu-west" : "us-east"), "#",
                                 std::to_string(1 + choice % kDigits)),
                     "%", std::string(1, static_cast<char>('a' + choice % kDigits)));
}

bool fits(const Value& schema, const std::string& text) {
  const auto length = static_cast<std::int64_t>(text.size());
  if (length == 0 || length < schema["minLength"].as_int() || length > schema["maxLength"].as_int(length)) return false;
  if (!schema.has("pattern")) return true;
  const RE2 pattern(schema["pattern"].str(), RE2::Quiet);
  return RE2::PartialMatch(text, pattern);
}

}  // namespace

std::string_view singular(std::string_view name) {
  if (name.ends_with("sses") || name.ends_with("xes")) return name.substr(0, name.size() - 2);
  return name.ends_with('s') ? name.substr(0, name.size() - 1) : name;
}

std::string_view type_for(const Value& schema, std::string_view name) {
  if (!schema["type"].str().empty()) return schema["type"].str();
  if (schema["x-kubernetes-int-or-string"].as_bool())
    return usual_for(kUsualTypes, name) == "integer" ? "integer" : "string";
  if (schema["x-kubernetes-preserve-unknown-fields"].as_bool()) return "object";
  if (name.starts_with("enable")) return "boolean";
  const std::string_view usual = usual_for(kUsualTypes, name);
  return usual.empty() ? "string" : usual;
}

std::string plausible_string(const Value& schema, std::string_view name, std::size_t choice) {
  if (const std::string_view formatted = sample_of_format(schema["format"].str()); !formatted.empty())
    return std::string(formatted);
  // Two fields seldom mean the same thing, and names that clash would be our fault.
  std::string own = plain_name(name);
  std::erase_if(own, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0; });
  own = own.substr(0, 20);
  for (const std::string& text : {schema["example"].str(), varied(usual_for(kUsualStrings, name), choice),
                                  varied(choice % 2 == 0 ? "my-" + own + "-%" : "our-other-" + own + "-%", choice),
                                  varied("example%", choice), varied("ex%", choice), varied("#", choice)}) {
    if (fits(schema, text)) return text;
  }
  Random random = Random::for_text(choice, name);
  return make_string(schema, 3, random);
}

Value plausible_number(const Value& schema, std::string_view name, std::size_t choice) {
  if (schema["example"].is_number()) return schema["example"];
  const std::string plain = plain_name(name);
  double usual = 2;
  if (plain.ends_with("port")) usual = 8080;
  if (has_substring(plain, "max")) usual = 5;
  if (has_substring(plain, "storage") || has_substring(plain, "disk") || plain.ends_with("gb")) usual = 20;
  const Value first = nearest_number(schema, usual);
  const auto step = static_cast<double>(choice) * schema["multipleOf"].as_double(1);
  const Value above = nearest_number(schema, first.as_double() + step);
  return above != first ? above : nearest_number(schema, first.as_double() - step);
}

}  // namespace crosscheck::checks
