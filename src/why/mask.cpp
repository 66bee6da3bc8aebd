#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "doc/json.h"
#include "report/masker.h"
#include "secrets/mask.h"
#include "secrets/secret_text.h"
#include "why/questions.h"

namespace crosscheck::why {
namespace {

/// A shorter secret may be in another text by chance.
constexpr std::size_t kShortestTellingSecret = 4;
constexpr std::size_t kShortestSecretInWord = 8;

template <typename Visit>
void for_each_hop(std::vector<Hop>& hops, const Visit& visit) {
  for (Hop& hop : hops) {
    visit(hop);
    for_each_hop(hop.from, visit);
    for_each_hop(hop.because, visit);
  }
}

std::string without_secret(std::string text, const std::string& secret) {
  const auto is_letter_at = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (std::size_t at = text.find(secret); at != std::string::npos; at = text.find(secret, at)) {
    const bool is_in_word = (at > 0 && is_letter_at(at - 1)) || is_letter_at(at + secret.size());
    if (is_in_word && secret.size() < kShortestSecretInWord) {
      ++at;
    } else {
      text.replace(at, secret.size(), secrets::kRedacted);
      at += secrets::kRedacted.size();
    }
  }
  return text;
}

bool can_be_secret(const doc::Glimpse& glimpse) { return glimpse.value.is_string() || glimpse.value.is_number(); }

class AnswerMask {
 public:
  AnswerMask(Answer& answer, const Sources& sources) : sources_(sources), masker_(sources) {
    for (Reason& reason : answer.reasons) {
      for_each_hop(reason.hops, [&](Hop& hop) {
        places_.related.push_back({hop.place, ""});
        if (!hop.is_secret || !can_be_secret(hop.value)) return;
        secret_lines_.push_back(sources.locate(hop.place).line_text.data());
        std::string text = doc::to_text(hop.value.value);
        if (text.size() >= kShortestTellingSecret) texts_.push_back(std::move(text));
      });
    }
    std::sort(texts_.begin(), texts_.end(), [](const auto& a, const auto& b) { return a.size() > b.size(); });
  }

  std::string text(std::string shown, Origin place) {
    for (const std::string& secret : texts_) shown = without_secret(shown, secret);
    places_.origin = place;
    return masker_.masked(shown, places_);
  }

  void value(doc::Glimpse& glimpse, bool is_secret, Origin place) {
    if (is_secret && can_be_secret(glimpse)) {
      glimpse.value = secrets::kRedacted;
    } else if (glimpse.value.is_string()) {
      glimpse.value = text(glimpse.value.str(), place);
    }
  }

  std::string line(Origin place) {
    if (!place) return {};
    const char* start = sources_.locate(place).line_text.data();
    if (std::find(secret_lines_.begin(), secret_lines_.end(), start) != secret_lines_.end()) return {};
    report::Finding finding{.origin = place};
    masker_.mask(finding);
    return text(std::string(trim(finding.excerpt.value_or(report::Excerpt()).line)), {});
  }

 private:
  const Sources& sources_;
  report::Masker masker_;
  /// Stands for the answer: the masker knows the secrets of each document that a finding points into.
  report::Finding places_;
  std::vector<std::string> texts_;
  std::vector<const char*> secret_lines_;
};

}  // namespace

std::set<std::string> secret_keys_in(const Replay& replay) {
  std::set<std::string_view> texts;
  for (std::size_t i = 0; i < replay.trace().size(); ++i) {
    const Origin event = replay.trace().origin_at(i);
    const std::string& text = replay.trace().find(event)->result.value.str();
    if (text.size() >= kShortestSecretInWord && replay.is_secret(event)) texts.insert(text);
  }
  std::set<std::string> keys;
  const auto add_from = [&](const doc::Value& object, const compose::RenderResult& result) {
    const secrets::Mask mask({&object, &result.input_xr, &result.context});
    doc::for_each_value(object, [&](const doc::Path& path, const doc::Value& /*value*/) {
      if (path.empty() || path.back().index) return;
      const std::string& key = path.back().key;
      const auto is_in_key = [&](std::string_view text) { return has_substring(key, text); };
      if (mask.key(key) != key || std::any_of(texts.begin(), texts.end(), is_in_key)) keys.insert(key);
    });
  };
  for (const Pass& pass : replay.passes()) {
    add_from(pass.result.xr, pass.result);
    for (const compose::ComposedResource& resource : pass.result.resources) add_from(resource.object, pass.result);
  }
  return keys;
}

void mask(Answer& answer, const Sources& sources, const std::set<std::string>& secret_keys) {
  AnswerMask hide(answer, sources);
  // In reverse, a key comes before those that it starts with.
  const auto without_keys = [&](std::string text) {
    for (auto key = secret_keys.rbegin(); key != secret_keys.rend(); ++key) text = without_secret(text, *key);
    return text;
  };
  answer.field = without_keys(answer.field);
  hide.value(answer.value, answer.is_secret, {});
  for (Reason& reason : answer.reasons) {
    for_each_hop(reason.hops, [&](Hop& hop) {
      hide.value(hop.value, hop.is_secret, hop.place);
      // Only these quote what a function or a check said.
      if (hop.kind == "finding" || hop.kind == "skipped" || hop.kind == "unknown")
        hop.says = hide.text(hop.says, hop.place);
      hop.says = without_keys(hop.says);
      hop.code = hide.line(hop.place);
    });
  }
}

}  // namespace crosscheck::why
