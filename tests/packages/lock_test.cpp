#include "packages/lock.h"

#include <rapidcheck.h>

#include "base/digest.h"
#include "base/files.h"
#include "support/check.h"

namespace crosscheck::packages {
namespace {

TEST_CASE("a lock reads back as it was written, section by section") {
  const TemporaryFolder folder;
  const auto word =
      rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::elementOf(std::string("v1.0 :>=#*,/y"))));
  CHECK(rc::check([&] {
    Releases releases;
    for (const std::string& reference : *rc::gen::container<std::vector<std::string>>(word))
      releases["a" + reference] = {*word, "sha256:" + hex_digest(Digest::kSha256, reference),
                                   *rc::gen::element("", "1.10")};
    const Releases others = {{"a", {"", "sha256:" + std::string(64, '0')}}};
    Lock lock;
    lock.set_section("schemas", releases);
    lock.set_section("others", others);
    Sources sources;
    const Lock again = Lock::load(sources, folder.write("crosscheck.lock", lock.text()));
    RC_ASSERT(again.section("schemas") == releases);
    RC_ASSERT(again.section("others") == others);
    RC_ASSERT(again.text() == lock.text());
  }));
}

TEST_CASE("a malformed lock is an error at its line") {
  const TemporaryFolder folder;
  const std::string entry = "- {reference: a, digest: 'sha256:" + std::string(64, '0') + "'}\n";
  const auto fault = [&](const std::string& text) {
    Sources sources;
    const Error error = test::error_of([&] { Lock::load(sources, folder.write("crosscheck.lock", text)); });
    return std::to_string(sources.locate(error.origin).line) + ": " + error.what();
  };
  CHECK_CONTAINS(fault(""), "1: crosscheck.lock must have `version: 1`");
  CHECK_CONTAINS(fault("\nversion: 2\n"), "2: crosscheck.lock must have");
  CHECK_CONTAINS(fault("version: 1\nschemas: {a: b}\n"), "2: `schemas`");
  CHECK_CONTAINS(fault("version: 1\nschemas:\n- reference: a\n  digest: sha256:../..\n"), "4: `digest` must be");
  CHECK_CONTAINS(fault("version: 1\nschemas:\n- reference: a\n  digets: b\n"), "4: ");
  CHECK_CONTAINS(fault("version: 1\nschemas:\n" + entry + entry), "4: a is locked twice");
  Sources sources;
  CHECK(Lock::load(sources, folder.path() / "absent").section("schemas").empty());
}

}  // namespace
}  // namespace crosscheck::packages
