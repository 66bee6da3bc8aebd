#include <algorithm>
#include <memory>
#include <mutex>

#include "base/text.h"
#include "policy/rules/examples.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

constexpr std::string_view kTokenEnd = R"((?:['"`|;\s]|$))";

/// One kind of credential.
struct Credential {
  std::string_view rule;  ///< After `ALL_EXPOSED_SECRET_`.
  std::string_view what;
  /// A text with none of these cannot match, which saves compiling and running the pattern.
  std::vector<std::string_view> marks;
  std::string pattern;
  /// Made of filler, so that no scanner takes this file for a leak.
  std::string example;
  /// For real tokens that upstream's pattern misses, mostly by expecting lower case.
  std::string wider_pattern;
};

/// `NAME = TOKEN`, in the syntax of most configuration languages.
std::string assignment_of(std::string_view name, std::string_view token) {
  return fmt::format(R"((?:{})[0-9a-z_\t .-]{{0,20}}[\s|'"]{{0,3}}(?:=|>|:=|\|\|:|<=|=>|:)['"`\s=]{{0,5}}(?:{}){})",
                     name, token, kTokenEnd);
}

std::string whole_word(std::string_view token) { return fmt::format(R"(\b(?:{}){})", token, kTokenEnd); }

std::string filled(std::string_view start, std::size_t count, char filler = '0') {
  return std::string(start).append(count, filler);
}

std::vector<Credential> known_credentials() {
  return {
      {"AWS",
       "an AWS access key",
       {"A3T", "AKIA", "AGPA", "AIDA", "AROA", "AIPA", "ANPA", "ANVA", "ASIA"},
       "(?:A3T[A-Z0-9]|AKIA|AGPA|AIDA|AROA|AIPA|ANPA|ANVA|ASIA)[A-Z0-9]{16}",
       filled("AKIA", 16)},
      {"BITBUCKET",
       "a Bitbucket client id",
       {"bitbucket"},
       assignment_of("bitbucket", "[a-z0-9]{32}"),
       filled("bitbucket_id=", 32)},
      {"DATADOG", "a Datadog token", {"datadog"}, assignment_of("datadog", "[a-z0-9]{40}"), filled("datadog_key=", 40)},
      {"GCP",
       "a Google API key",
       {"AIza"},
       whole_word(R"(AIza[0-9A-Za-z\\\]^_]{35})"),
       filled("AIza", 35),
       whole_word(R"(AIza[\w-]{35})")},
      {"GITHUB",
       "a GitHub token",
       {"ghp_", "gho_", "ghu_", "ghs_", "ghr_"},
       "gh[pousr]_[0-9a-zA-Z]{36}",
       filled("ghp_", 36)},
      {"GITLAB", "a GitLab token", {"glpat-"}, R"(glpat-[\w-]{20})", filled("glpat-", 20)},
      {"HEROKU",
       "a Heroku API key",
       {"heroku"},
       assignment_of("heroku", "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
       filled(filled("heroku_key=", 8) + "-0000-0000-0000-", 12)},
      {"JWT",
       "a JSON Web Token",
       {".ey"},
       whole_word(R"(ey[0-9a-z]{30,34}\.ey[0-9a-z/_-]{30,500}\.[\w/-]{10,200})"),
       filled("ey", 30) + filled(".ey", 30) + filled(".", 10),
       whole_word(R"(eyJ[\w-]{14,}\.eyJ[\w-]{14,}\.[\w-]{10,})")},
      {"LAUNCHDARKLY",
       "a LaunchDarkly token",
       {"launchdarkly"},
       assignment_of("launchdarkly", "[a-z0-9=_-]{40}"),
       filled("launchdarkly_key=", 40)},
      {"NEWRELIC",
       "a New Relic key",
       {"relic"},
       assignment_of("new[-_]?relic", "NRJS-[a-f0-9]{19}|NRAK-[a-z0-9]{27}|[a-z0-9]{64}"),
       filled("newrelic_key=NRAK-", 27)},
      {"NPM",
       "an npm token",
       {"npm_"},
       whole_word("npm_[a-z0-9]{36}"),
       filled("npm_", 36),
       whole_word("npm_[A-Za-z0-9]{36}")},
      {"OKTA", "an Okta token", {"okta"}, assignment_of("okta", "[a-z0-9=_-]{42}"), filled("okta_token=", 42)},
      {"PRIVATEKEY",
       "a private key",
       {"-----"},
       R"((?is)-----BEGIN[ A-Z0-9_-]{0,100}PRIVATE KEY-----.*KEY----)",
       fmt::format("{0}BEGIN {1}{0} ... {0}END {1}{0}", "-----", "PRIVATE KEY")},
      {"STRIPE",
       "a Stripe key",
       {"k_test_", "k_live_"},
       "[sp]k_(?:test|live)_[0-9a-z]{10}",
       filled("sk_test_", 10),
       "sk_(?:test|live)_[0-9A-Za-z]{24}"},
      {"SUMOLOGIC",
       "a Sumo Logic credential",
       {"sumo"},
       assignment_of("sumo", "[a-z0-9]{14}|[a-z0-9]{64}"),
       filled("sumo_id=", 14)},
      {"TERRAFORM",
       "a Terraform Cloud token",
       {".atlasv1."},
       R"([a-z0-9]{14}\.atlasv1\.[a-z0-9_=-]{60})",
       filled("", 14) + filled(".atlasv1.", 60),
       R"([A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60})"},
      {"TWILIO", "a Twilio key", {"SK"}, "SK[0-9a-fA-F]{32}", filled("SK", 32)},
      {"VAULT",
       "a Vault token",
       {"hvb.", "hvs."},
       whole_word(R"(hvb\.[a-z0-9_-]{138,212}|hvs\.[a-z0-9_-]{90,100})"),
       filled("hvs.", 90),
       whole_word(R"(hvb\.[\w-]{138,300}|hvs\.[\w-]{90,120})")},
  };
}

/// Compiles a credential's patterns when a text first has one of its marks.
class CredentialSearch {
 public:
  explicit CredentialSearch(Credential credential) : credential_(std::move(credential)) {}

  void run(Context& c) {
    for (const Node& string : c.nested().strings) {
      const std::string_view text = string.text();
      const auto& marks = credential_.marks;
      if (std::none_of(marks.begin(), marks.end(), [&](auto mark) { return has_substring(text, mark); })) continue;
      std::call_once(compiled_, [this] {
        pattern_.emplace(credential_.pattern);
        if (!credential_.wider_pattern.empty()) wider_pattern_.emplace(credential_.wider_pattern);
      });
      if (pattern_->matches(text) || (!c.quirks && wider_pattern_ && wider_pattern_->matches(text))) {
        c.fail(string, "this value holds {}", credential_.what);
      }
    }
  }

 private:
  Credential credential_;
  std::once_flag compiled_;
  std::optional<Pattern> pattern_;
  std::optional<Pattern> wider_pattern_;
};

}  // namespace

void add_credential_rules(RuleTable& table) {
  table.start_topic("Credentials");
  std::vector<Rule> rules;
  std::string leaks = "data:";
  for (Credential& credential : known_credentials()) {
    const std::string name = fmt::format("ALL_EXPOSED_SECRET_{}", credential.rule);
    leaks += fmt::format("\n  {}: \"{}\"", to_lower_ascii(credential.rule), credential.example);
    const auto search = std::make_shared<CredentialSearch>(std::move(credential));
    rules.push_back(datree(name, kOn, objects(kAnyKind), [search](Context& c, const Node&) { search->run(c); }));
  }
  table.add({"secret-in-text", "Credentials appear only in Secrets",
             "A credential in a manifest is also in the repository's history and in every log of the pipeline. Every "
             "string of every object is searched, except within a Secret.",
             "Revoke it, and deliver the new one through a Secret that is not committed in the clear.",
             Frame::kDocuments, example_object("v1", "ConfigMap", "web", leaks),
             example_object("v1", "ConfigMap", "web", "data:\n  credentials-file: /run/credentials/cloud")},
            std::move(rules));
}

}  // namespace crosscheck::policy
