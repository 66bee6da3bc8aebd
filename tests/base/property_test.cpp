#include <rapidcheck.h>

#include "base/duration.h"
#include "base/encoding.h"
#include "base/quantity.h"
#include "support/check.h"

namespace crosscheck {

TEST_CASE("encodings read back what they wrote") {
  CHECK(rc::check([](const std::string& bytes) {
    RC_ASSERT(base64_decode(base64_encode(bytes)) == bytes);
    RC_ASSERT(percent_decode(percent_encode(bytes)) == bytes);
  }));
}

TEST_CASE("durations and quantities read back what was printed") {
  CHECK(rc::check([](std::int64_t number) {
    const std::chrono::nanoseconds duration(number);
    RC_ASSERT(parse_duration(format_duration(duration)) == duration);
    RC_ASSERT(Quantity::parse(std::to_string(number) + "m")->milli_value() == number);
  }));
}

}  // namespace crosscheck
