#include "base/duration.h"
#include "base/quantity.h"
#include "support/check.h"

namespace crosscheck {
namespace {

std::string reprinted_duration(std::string_view text) {
  std::string why;
  const auto duration = parse_duration(text, &why);
  return duration ? format_duration(*duration) : why;
}

}  // namespace

TEST_CASE("durations are read and printed as Go does") {
  const std::pair<const char*, const char*> cases[] = {
      {"300s", "5m0s"},
      {"1.5h", "1h30m0s"},
      {"30s1m", "1m30s"},
      {"0.3333333333333333333h", "20m0s"},
      {"0.5ms", "500\u00b5s"},
      {"-0", "0s"},
      {".5m", "30s"},
      {"2562047h47m16.854775807s", "2562047h47m16.854775807s"},
      {"-2562047h47m16.854775808s", "-2562047h47m16.854775808s"},
      {"2562047h47m16.854775808s", "invalid duration"},
      {"99999999999999999999ns", "invalid duration"},
      {" 5m", "invalid duration"},
      {"1h30", "missing unit"},
      {"1.2.3s", "missing unit"},
      {"1d", "unknown unit \"d\""},
      {"1h-5m", "unknown unit \"h-\""},
  };
  for (const auto& [text, expected] : cases) CHECK(reprinted_duration(text) == expected);
}

TEST_CASE("quantities compare by value") {
  CHECK(Quantity::parse("1Gi") == Quantity::parse("1024Mi"));
  CHECK(Quantity::parse("0.5") == Quantity::parse("500m"));
  CHECK(Quantity::parse("1e3") == Quantity::parse("1k"));
  CHECK(Quantity::parse("1E") == Quantity::parse("1e+18"));
  CHECK(Quantity::parse("1G") < Quantity::parse("1Gi"));
  CHECK(Quantity::parse("1.5Ki")->value() == 1536);
  CHECK(Quantity::parse("100u")->milli_value() == 1);
  CHECK(Quantity::parse("0.1n") == Quantity::parse("1n"));
  CHECK(Quantity::parse("-1500m")->value() == -2);
  CHECK(Quantity::parse("1e2000000000")->sign() == 1);
  CHECK_FALSE(Quantity::parse("1500m")->exact_int());
  for (const char* malformed : {"", "1GB", "1gi", "1K", "1 Gi", "1e", "1.2.3", "1e1.5"})
    CHECK_FALSE(Quantity::parse(malformed));
}

}  // namespace crosscheck
