#include "base/search.h"

#include <random>
#include <string>

#include "support/check.h"

namespace crosscheck::test {
namespace {

TEST_CASE("the linear searches agree with the standard ones") {
  std::mt19937 random(1);
  const auto word = [&](std::size_t longest) {
    std::string text(random() % (longest + 1), 'a');
    for (char& c : text) c = random() % 4 == 0 ? 'b' : 'a';
    return text;
  };
  for (int i = 0; i < 5000; ++i) {
    const std::string text = word(40);
    const std::string part = word(6);
    const std::size_t from = i % 5 == 0 ? std::string::npos : random() % 44;
    REQUIRE(find_text(text, part, from) == text.find(part, from));
    REQUIRE(find_last_text(text, part, from) == text.rfind(part, from));
  }
}

}  // namespace
}  // namespace crosscheck::test
