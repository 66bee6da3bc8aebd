#include "net/downloader.h"

#include <rapidcheck.h>

#include <algorithm>

#include "support/check.h"
#include "support/scripted_server.h"

namespace crosscheck::net {
namespace {

constexpr RetryPolicy kNoPause{.first_pause = std::chrono::milliseconds(0)};

TEST_CASE("the longest mirror rule that ends at a slash wins") {
  const Mirrors mirrors = Mirrors::parse("*=all.test/p/, a.test=b.test ,a.test/x=http://c.test:81/y,a.test/no=off");
  CHECK(mirrors.place_of("a.test/xx/z").value().address == "b.test/xx/z");
  CHECK(mirrors.place_of("a.test/x/z").value().address == "c.test:81/y/z");
  CHECK(mirrors.place_of("a.test/x/z").value().scheme == "http");
  CHECK(mirrors.place_of("a.testing:5000/z").value().address == "all.test/p/a.testing-5000/z");
  CHECK_FALSE(mirrors.place_of("127.0.0.1:5000/z"));
  CHECK(mirrors.forbids("a.test/no/z"));
  CHECK_THROWS_AS(mirrors.place_of("a.test/no/z"), NetworkError);
  for (const char* bad : {"a.test", "a.test=", "=b.test", "a=b=c", "*.test=b", "a=ftp://b", "a=me:pw@b"})
    CHECK_CONTAINS(test::error_of([&] { Mirrors::parse(bad); }).what(), "entry 1 of CROSSCHECK_MIRRORS");
}

TEST_CASE("a mirror gets the path and the query, and not the password") {
  const test::ScriptedServer mirror([](const ServedRequest&) { return HttpResponse{.status = 200}; });
  CHECK(Downloader({}, Mirrors::parse("*=" + mirror.host())).get({.url = "https://me:pw@a.test/b?c=d"}).ok());
  const ServedRequest request = mirror.requests().at(0);
  CHECK(request.path + "?" + request.query == "/a.test/b?c=d");
  CHECK(request.header("authorization").empty());
}

TEST_CASE("a request is repeated until its answer is no passing fault, three times at most") {
  CHECK(rc::check([] {
    const auto statuses = *rc::gen::container<std::vector<int>>(3, rc::gen::element(200, 404, 429, 502, 503));
    const auto last = std::find_if(statuses.begin(), statuses.end() - 1, [](int status) { return status < 429; });
    auto next = statuses.begin();
    RC_ASSERT(Retrier(kNoPause).send("a", [&] { return HttpResponse{.status = *next++}; }).status == *last);
    RC_ASSERT(next == last + 1);
  }));
}

TEST_CASE("a host that is down costs its attempts once") {
  Retrier retrier(kNoPause);
  int attempts = 0;
  const auto fail = [&](const char* host, NetworkError::Kind kind) {
    return test::error_of([&] {
      retrier.send(host, [&]() -> HttpResponse {
        ++attempts;
        throw NetworkError(kind, "failed after 12 ms: refused");
      });
    });
  };
  for (int i = 0; i < 5; ++i)
    CHECK(std::string(fail("a", NetworkError::Kind::kUnreachable).what()) == "failed: refused");
  CHECK(attempts == 1);
  for (int i = 0; i < 5; ++i) fail("b", NetworkError::Kind::kBroken);
  CHECK(attempts == 1 + 3 + 4);
}

}  // namespace
}  // namespace crosscheck::net
