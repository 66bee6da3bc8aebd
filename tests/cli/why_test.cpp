#include "support/check.h"
#include "support/platform.h"

namespace crosscheck::test {
namespace {

constexpr const char* kAskedCode = "apis/database/kcl/main.k";

TEST_CASE("why: it answers in text and in JSON, and its status says whether it knows") {
  const Platform platform;
  const ProcessResult text = platform.run({"why", "orders-db", "Instance", "spec.forProvider.region", "--offline"});
  CHECK(text.status == 0);
  CHECK_CONTAINS(text.out, "`data.region` of EnvironmentConfig/cluster: \"eu-west-1\"");

  const ProcessResult json = platform.run({"why", "examples/orders-db.yaml", "Instance/orders",
                                           "spec.forProvider.allocatedStorage", "--format", "json", "--offline"});
  const doc::Value answer = doc::parse_json(json.out)["answers"].at(0);
  CHECK(answer["value"] == 100);
  CHECK(answer["reasons"].at(0)["hops"].at(0)["from"].at(0)["file"] == "examples/orders-db.yaml");

  const ProcessResult unknown = platform.run({"why", "orders-db", "Instance", "spec.forProvider.regoin", "--offline"});
  CHECK(unknown.status == 1);
  CHECK_CONTAINS(unknown.out, "did you mean `region`?");
}

TEST_CASE("why: a bad question is refused, and a failed render is shown") {
  const Platform platform;
  const auto refusal = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"why", "--offline"});
    const ProcessResult result = platform.run(arguments);
    CHECK(result.status == 2);
    return result.err;
  };
  CHECK_CONTAINS(refusal({"orders-db", "Instanse"}), "did you mean `Instance`?");
  CHECK_CONTAINS(refusal({"orders-db", "Instance/"}), "is not KIND or KIND/NAME");
  CHECK_CONTAINS(refusal({"orders-db", "Instance", "spec[0"}), "spec[0");
  CHECK_CONTAINS(refusal({"orders-db", "Instance", "--reconcile", "9"}), "there is no reconcile 9");
  CHECK_CONTAINS(refusal({"examples", "Instance"}), "more than one XR fits");
  CHECK_CONTAINS(refusal({"functions.yaml", "Instance"}), "has no XR or claim");

  platform.edit(kAskedCode, "items = ", "assert False, \"no\"\nitems = ");
  const ProcessResult failed = platform.run({"why", "orders-db", "Instance", "--offline"});
  CHECK(failed.status == 1);
  CHECK_CONTAINS(failed.err, "assertion failed: no");
}

TEST_CASE("render: one argument finds the rest, and shows any reconcile or step") {
  const Platform platform;
  const auto render = [&](std::vector<std::string> more) {
    more.insert(more.begin(), {"render", "examples/orders-db.yaml", "--offline"});
    return platform.run(more);
  };
  CHECK_CONTAINS(render({}).out, "reason: Available");
  CHECK(render({"--reconcile", "1"}).out ==
        render({"apis/database/composition.yaml", "functions.yaml", "-e", "examples/environment.yaml", "--xrd",
                "apis/database/definition.yaml"})
            .out);
  const std::string composed = render({"--step", "compose"}).out;
  CHECK_CONTAINS(composed, "crossplane.io/composition-resource-name: instance");
  CHECK_FALSE(has_substring(composed, "ownerReferences"));
  CHECK_CONTAINS(render({"--step", "nope"}).err, "its steps are environment, compose");
  CHECK_CONTAINS(render({"--nested", "nope"}).err, "composes no XR called `nope`");
  CHECK(render({"-e", "examples/environment.yaml"}).status == 2);
  CHECK(render({"apis/database/composition.yaml", "--step", "compose"}).status == 2);

  platform.edit(kAskedCode, "items = ", "assert False\nitems = ");
  CHECK(render({"--step", "compose"}).status == 1);
  const ProcessResult earlier = render({"--step", "environment", "-c"});
  CHECK(earlier.status == 0);
  CHECK_CONTAINS(earlier.out, "region: eu-west-1");
  CHECK_FALSE(has_substring(earlier.out, "kind: Instance"));
}

TEST_CASE("render: what KCL prints goes to standard error with its line, in either form") {
  const Platform platform;
  const std::vector<std::string> upstream = {"render",
                                             "examples/orders-db.yaml",
                                             "apis/database/composition.yaml",
                                             "functions.yaml",
                                             "-e",
                                             "examples/environment.yaml",
                                             "--offline"};
  const std::string before = platform.run(upstream).out;
  const std::string place = platform.edit(kAskedCode, "_classes = ", "print(\"size\", _spec.size)");
  platform.edit(kAskedCode, "_spec.size){small", "_spec.size)\n_classes = {small");
  const ProcessResult printed = platform.run(upstream);
  CHECK(printed.out == before);
  CHECK_CONTAINS(printed.err, place + ": size medium\n");
  CHECK_CONTAINS(platform.run({"render", "orders-db", "--offline"}).err, place + ": size medium\n");
}

}  // namespace
}  // namespace crosscheck::test
