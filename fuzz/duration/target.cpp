// Go's durations and Kubernetes' quantities.

#include "fuzz/target.h"

#include <string>

#include "base/duration.h"
#include "base/quantity.h"

namespace crosscheck::fuzz {
namespace {

void try_duration(std::string_view text) {
  std::string why;
  const auto duration = parse_duration(text, &why);
  require(duration.has_value() == why.empty(), "exactly the refusals have a reason");
  if (duration) require(parse_duration(format_duration(*duration)) == duration, "a printed duration reads back");
}

void try_quantity(std::string_view text) {
  const std::optional<Quantity> quantity = Quantity::parse(text);
  if (!quantity) return;
  const auto sign_of = [](auto number) { return (number > 0) - (number < 0); };
  require(sign_of(quantity->value()) == quantity->sign() && sign_of(quantity->milli_value()) == quantity->sign() &&
              sign_of(quantity->to_double()) == quantity->sign(),
          "rounding keeps the sign");
  require(*quantity - *quantity == Quantity(), "a quantity less itself is zero");
  require((*quantity + *quantity).sign() == quantity->sign(), "doubling keeps the sign");
  if (const std::optional<std::int64_t> whole = quantity->exact_int()) {
    require(Quantity::parse(std::to_string(*whole)) == quantity, "a whole quantity reads back");
  }
}

}  // namespace

void try_input(std::string_view input) {
  try_duration(input);
  try_quantity(input);
}

}  // namespace crosscheck::fuzz
