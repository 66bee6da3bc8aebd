#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "compose/function_set.h"
#include "compose/functions/cidr/network.h"
#include "compose/functions/cidr/prefix_field.h"
#include "compose/objects/field_path.h"
#include "compose/objects/findings.h"
#include "compose/objects/go_values.h"
#include "compose/objects/shape.h"
#include "doc/object.h"
#include "doc/trace.h"

namespace crosscheck::compose {
namespace {

constexpr std::int64_t kMostSubnets = 65'536;
constexpr std::string_view kMultiPrefixShape = "[{prefix: string, newBits: [integer], offset: integer}]";

const Shape& cidr_shape() {
  static const Shape kShape(fmt::format(
      "{{cidrFunc: string, cidrFuncField: string, prefix: string, prefixField: string, hostNum: integer, "
      "hostNumField: string, newBits: [integer], newBitsField: string, netNum: integer, netNumField: string, "
      "netNumCount: integer, netNumCountField: string, netNumItems: [string], netNumItemsField: string, "
      "offset: integer, offsetField: string, multiPrefix: {}, multiPrefixField: string, outputField: string}}",
      kMultiPrefixShape));
  return kShape;
}

std::vector<std::int64_t> integers_in(const doc::Value& list) {
  std::vector<std::int64_t> numbers;
  for (const doc::Value& item : list.items()) numbers.push_back(item.as_int());
  return numbers;
}

/// Each parameter NAME is in the input, or in the field that `NAMEField` names.
class CidrCalculation {
 public:
  explicit CidrCalculation(const Request& request) : request_(request), input_(request.input) {}

  doc::Value result() const {
    const std::string function = text("cidrFunc");
    if (function == "multiprefixloop") return subnets_by_prefix();
    if (function == "cidrhost") return host();
    if (function == "cidrnetmask") return network().netmask();
    if (function == "cidrsubnet") return subnet();
    if (function == "cidrsubnetloop") return subnet_loop();
    if (function == "cidrsubnets") return subnets();
    throw UnknownName(function.empty() ? "`cidrFunc` is required" : fmt::format("unknown `cidrFunc` `{}`", function),
                      place_of("cidrFunc"),
                      did_you_mean(function, {"cidrhost", "cidrnetmask", "cidrsubnet", "cidrsubnetloop", "cidrsubnets",
                                              "multiprefixloop"}));
  }

  /// What `why` shows as the source of each address. Call it once there is a result.
  doc::Event event(doc::Trace& trace) const {
    doc::Event event{.kind = doc::Event::Kind::kComputation, .place = place_of("cidrFunc"), .name = text("cidrFunc")};
    for (const doc::Value& parameter : parameters_read_) {
      doc::for_each_value(parameter, [&](const doc::Path& /*path*/, const doc::Value& part) {
        if (part.empty() && part.origin()) event.from.push_back(trace.event_for(part.origin(), part));
      });
    }
    return event;
  }

 private:
  const doc::Value& field_for(const std::string& name) const { return input_[name + "Field"]; }
  bool has_field(const std::string& name) const { return !field_for(name).str().empty(); }
  /// To the function's checks, a number below one is not there.
  bool has_literal(const std::string& name) const {
    const doc::Value& value = input_[name];
    return value.as_int() > 0 || !value.empty() || !value.str().empty();
  }
  bool is_given(const std::string& name) const { return has_field(name) || has_literal(name); }

  Origin place_of(const std::string& name) const {
    return (has_field(name) ? field_for(name) : input_.has(name) ? input_[name] : input_).place();
  }

  void require_one_source(const std::string& name) const {
    if (has_literal(name) && has_field(name))
      throw Error(fmt::format("give only one of `{0}` and `{0}Field`", name), place_of(name));
  }

  void require(bool is_there, const std::string& name) const {
    if (!is_there) throw Error(fmt::format("`{0}` or `{0}Field` is required", name), place_of(name));
  }

  const doc::Value& value_of(const std::string& name) const {
    if (!has_field(name)) return input_[name];
    const std::string& path = field_for(name).str();
    return *in_context(fmt::format("cannot read `{}Field`", name), place_of(name), [&] {
      return name == "prefix" ? &prefix_field_at(request_, path) : &field_at(request_.observed.composite.object, path);
    });
  }

  const doc::Value& parameter(const std::string& name) const {
    const doc::Value& value = value_of(name);
    if (name != "cidrFunc") parameters_read_.push_back(value);
    return value;
  }

  Error wrong_type(const std::string& name, std::string_view wanted) const {
    return Error(fmt::format("`{}` is not {}", field_for(name).str(), wanted), place_of(name));
  }

  std::string text(const std::string& name) const {
    const doc::Value& value = parameter(name);
    if (has_field(name) && !value.is_string()) throw wrong_type(name, "a string");
    return value.str();
  }

  std::int64_t number(const std::string& name) const {
    require_one_source(name);
    const doc::Value& value = parameter(name);
    if (has_field(name) && !value.is_number()) throw wrong_type(name, "a number");
    if (std::abs(value.as_double()) >= 0x1p53) throw Unchecked("the number is too large to be exact", place_of(name));
    return static_cast<std::int64_t>(value.as_double());
  }

  /// Unlike the input, the XR may have fields that the shape lacks.
  doc::Value list(const std::string& name, const Shape& shape) const {
    require_one_source(name);
    doc::Value value = with_wire_numbers(parameter(name));
    shape.prune(value);
    try {
      shape.check(value, "it");
    } catch (const Error& error) {
      throw Error(fmt::format("cannot read `{}`: {}", field_for(name).str(), error.what()), place_of(name));
    }
    return value;
  }

  std::vector<std::int64_t> new_bits() const {
    static const Shape kShape("[integer]");
    return integers_in(list("newBits", kShape));
  }

  Network network() const {
    require_one_source("prefix");
    require(is_given("prefix"), "prefix");
    return in_context({}, place_of("prefix"), [&] { return Network::parse(text("prefix")); });
  }

  doc::Value host() const {
    const Network within = network();
    require(has_field("hostNum") || input_["hostNum"].as_int() != 0, "hostNum");
    return in_context({}, place_of("hostNum"), [&] { return within.host(number("hostNum")); });
  }

  std::string nth_subnet(const Network& within, const std::vector<std::int64_t>& bits, std::int64_t nth) const {
    require(!bits.empty(), "newBits");
    return in_context({}, place_of("newBits"), [&] { return within.subnet(bits.front(), nth); });
  }

  doc::Value subnet() const {
    const Network within = network();
    if (input_["newBits"].size() > 1)
      throw Error("cidrsubnet takes one number in `newBits`", input_["newBits"].place());
    return nth_subnet(within, new_bits(), number("netNum"));
  }

  doc::Value subnets() const {
    const Network within = network();
    const std::vector<std::string> all =
        in_context({}, place_of("newBits"), [&] { return within.subnets(new_bits()); });
    return all.empty() ? doc::Value() : doc::Value::list_of(all);
  }

  doc::Value subnet_loop() const {
    static const Shape kItems("[string]");
    const Network within = network();
    if (is_given("netNumCount") && is_given("netNumItems"))
      throw Error("give a count of subnets or items to count, not both", place_of("netNumItems"));
    const std::vector<std::int64_t> bits = new_bits();
    const std::int64_t offset = number("offset");
    const auto count = std::max<std::int64_t>(number("netNumCount"), std::ssize(list("netNumItems", kItems).items()));
    doc::Value all;
    for (std::int64_t i = 0; i < count; ++i) {
      if (i == kMostSubnets) throw Unchecked(fmt::format("there are over {} subnets", i), place_of("netNumCount"));
      all.push_back(nth_subnet(within, bits, offset + i));
    }
    return all;
  }

  doc::Value subnets_by_prefix() const {
    static const Shape kShape(kMultiPrefixShape);
    require(is_given("multiPrefix"), "multiPrefix");
    const doc::Value entries = list("multiPrefix", kShape);
    doc::Value all = doc::Value::map();
    for (const doc::Value& entry : entries.items()) {
      in_context({}, has_field("multiPrefix") ? place_of("multiPrefix") : entry.place(), [&] {
        std::vector<std::int64_t> bits = integers_in(entry["newBits"]);
        if (bits.empty()) throw Error("each prefix needs `newBits`");
        // Here an offset is the size of a first subnet that is left out.
        const bool skips = entry["offset"].as_int() > 0;
        if (skips) bits.insert(bits.begin(), entry["offset"].as_int());
        std::vector<std::string> found = Network::parse(entry["prefix"].str()).subnets(bits);
        if (skips) found.erase(found.begin());
        all.set(entry["prefix"].str(), doc::Value::list_of(found));
      });
    }
    return all;
  }

  const Request& request_;
  const doc::Value& input_;
  mutable doc::List parameters_read_;
};

void trace_addresses(doc::Trace& trace, doc::Value& result, doc::Event event) {
  for (std::size_t i = 0; i < result.size(); ++i)
    trace_addresses(trace, result.is_list() ? result.mutable_items()[i] : result.mutable_value_at(i), event);
  event.result = result;
  result.set_origin(trace.add(std::move(event)));
}

Response run_cidr(const Request& request, StepRun& run) {
  if (run.step.pin.predates({0, 5, 0})) {
    throw Unchecked(run.step.pin.label() + " reads its input in another way than the built-in releases, from v0.5.0",
                    request.input.place(),
                    fmt::format("pin v0.5.0 or later, or run it with --function {}=HOST:PORT", run.report.function));
  }
  cidr_shape().check_input(request.input);
  const doc::Value& output = request.input["outputField"];
  const Origin place = (output.is_null() ? request.input : output).place();
  const CidrCalculation calculation(request);
  doc::Value result = placed_at(calculation.result(), place);
  if (doc::Trace* trace = doc::Trace::current()) trace_addresses(*trace, result, calculation.event(*trace));

  Response response = Response::to(request);
  Resource& xr = response.desired.composite;
  // The function passes on the XR without its mark.
  xr.ready = Ready::kUnspecified;
  xr.object.set("apiVersion", doc::api_version_of(request.observed.composite.object));
  xr.object.set("kind", doc::kind_of(request.observed.composite.object));
  in_context("cannot write `outputField`", place, [&] {
    set_field(xr.object, parse_field_path(output.str().empty() ? "status.atFunction.cidr" : output.str()),
              std::move(result));
  });
  return response;
}

constexpr Release kCidrReleases[] = {{0, 1, 0}, {0, 2, 0}, {0, 3, 0}, {0, 4, 0}, {0, 5, 0}, {0, 6, 0}, {0, 7, 0}};

}  // namespace

constinit const Builtin kCidr{"function-cidr", "cidr.fn.crossplane.io", kCidrReleases, run_cidr};

}  // namespace crosscheck::compose
