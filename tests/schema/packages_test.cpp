#include "schema/packages.h"

#include <rapidcheck.h>

#include "base/files.h"
#include "schema/fixtures.h"
#include "schema/sources/cache.h"
#include "schema/sources/known_providers.h"
#include "schema/sources/version_range.h"

namespace crosscheck::schema {
namespace {

TEST_CASE("a package request splits into its image and version, and joins again") {
  const std::string digest = "sha256:" + std::string(64, 'a');
  CHECK(rc::check([&] {
    const std::string image = *rc::gen::element<std::string>("", "a.io/", "a.io:5000/b/") + "owner/name";
    const std::string version = *rc::gen::element<std::string>("", "v1", "v1.2.0", ">=v1, <2", digest, "v1@" + digest);
    const PackageRequest request = PackageRequest::parse(
        *rc::gen::element<std::string>("", "oci://") + PackageRequest{image, version}.text(), Standing::kPinned);
    RC_ASSERT(request.image == image);
    RC_ASSERT(request.version == version);
    RC_ASSERT(request.identity() == "owner/name");
    RC_ASSERT(request.is_range() == version.starts_with('>'));
    require_well_formed(request);
  }));
}

TEST_CASE("a range takes a pre-release only if it names one") {
  const std::vector<std::string> tags = {"v0.1.0", "v0.2.0-rc.1", "v1"};
  CHECK(highest_in_range(">=v0.0.0-0", tags) == "v0.2.0-rc.1");
  CHECK(highest_in_range(">=v0.0.0", tags) == "v0.1.0");
}

TEST_CASE("the longest prefix of an ImageConfig is rewritten") {
  const PackagePlan plan{.rewrites = {{"a.io", "b.io"}, {"a.io/team", "c.io/x"}}};
  CHECK(plan.rewritten("a.io/team/p:v1") == "c.io/x/p:v1");
  CHECK(plan.rewritten("a.io/p:v1") == "b.io/p:v1");
  CHECK(plan.rewritten("d.io/p:v1") == "d.io/p:v1");
}

TEST_CASE("a package's name tells which groups it may define") {
  const auto chance = [](const char* image, const char* group) { return chance_of_defining({image}, group); };
  CHECK(chance("a.io/upbound/provider-aws-s3", "s3.aws.m.upbound.io") == Chance::kLikely);
  CHECK(chance("a.io/upbound/provider-aws-s3", "iam.aws.upbound.io") == Chance::kNone);
  CHECK(chance("a.io/upbound/provider-aws-s3", "aws.m.upbound.io") == Chance::kUnknown);
  CHECK(chance("a.io/upbound/provider-aws", "s3.aws.upbound.io") == Chance::kLikely);
  CHECK(chance("a.io/crossplane-contrib/provider-aws", "s3.aws.upbound.io") == Chance::kNone);
  CHECK(chance("a.io/crossplane-contrib/provider-aws", "s3.aws.crossplane.io") == Chance::kLikely);
  CHECK(chance("a.io/crossplane-contrib/provider-helm", "helm.toolkit.fluxcd.io") == Chance::kNone);
  CHECK(chance("a.io/fork/provider-sql", "mysql.sql.m.crossplane.io") == Chance::kLikely);
  CHECK(chance("a.io/b/provider-acme-dns", "dns.acme.io") == Chance::kLikely);
  CHECK(chance("a.io/b/platform", "dns.acme.io") == Chance::kUnknown);
}

TEST_CASE("a cluster's CRD stands in for a pin that cannot be had, and a mismatch with it is unchecked") {
  const TemporaryFolder cache;
  save_definition(cache.path(), test::yaml(test::crd_text("Thing", "{type: string}")));
  Sources sources;
  const auto plan = [] { return PackagePlan{.requests = {{"a.test/b/provider-example", "v1.0.0"}}}; };
  const Catalog catalog(sources, {.cache = cache.path(), .offline = true, .packages = plan});
  CHECK(catalog.check(test::custom_object("Thing", "a")).outcome == Outcome::kValid);
  CHECK(catalog.check(test::custom_object("Thing", "1")).outcome == Outcome::kUnchecked);
  CHECK(catalog.doubt_about("example.org/v1", "Thing") == "the CRD that was pulled from a cluster");
  CHECK(catalog.gap_for("example.org/v1", "Other").source == "a.test/b/provider-example:v1.0.0");
}

}  // namespace
}  // namespace crosscheck::schema
