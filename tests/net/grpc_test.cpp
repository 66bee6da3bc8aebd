#include "net/grpc.h"

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "base/parallel.h"
#include "net/socket.h"
#include "shared_cluster.h"
#include "support/check.h"
#include "support/scripted_server.h"

namespace crosscheck::net {
namespace {

/// Stores a value in etcd and reads it back.
std::string through_etcd(GrpcChannel& channel, const std::string& key, const std::string& value) {
  std::string request;
  protozero::pbf_writer(request).add_bytes(1, key);
  const std::string range = request;
  protozero::pbf_writer(request).add_bytes(2, value);
  if (channel.call("/etcdserverpb.KV/Put", request).status != kGrpcOk) return "(not stored)";
  const GrpcReply reply = channel.call("/etcdserverpb.KV/Range", range);
  protozero::pbf_reader response(reply.body);
  if (!response.next(2)) return "(not found)";
  protozero::pbf_reader pair = response.get_message();
  return pair.next(5) ? pair.get_bytes() : "";
}

TEST_CASE("gRPC with a real server" * doctest::test_suite("cluster")) {
  GrpcChannel channel("dns:///" + test::shared_cluster().etcd_address());
  std::vector<std::string> values;
  for (const std::size_t size : {1, 100, 16'384, 65'536, 1'000'000}) values.emplace_back(size, static_cast<char>(size));
  const auto echoed = parallel_map(
      values, [&](const std::string& value) { return through_etcd(channel, std::to_string(value.size()), value); }, 3);
  CHECK((echoed == values));

  const GrpcReply unknown = channel.call("/no.Such/Method", std::string(500'000, 'x'));
  CHECK(grpc_status_name(unknown.status) == "UNIMPLEMENTED");
  CHECK_CONTAINS(unknown.message, "no.Such");
  CHECK(through_etcd(channel, "after", "a failure") == "a failure");
}

TEST_CASE("a gRPC server that is absent, silent or something else") {
  const auto failure = [](const std::string& address, GrpcOptions options) {
    return std::string(test::error_of([&] { GrpcChannel(address, options).call("/a.B/C", ""); }).what());
  };
  const std::string absent = "127.0.0.1:" + std::to_string(free_loopback_port());
  CHECK_CONTAINS(failure(absent, {.wait_for_server = std::chrono::milliseconds(40)}), "cannot connect to " + absent);
  CHECK_CONTAINS(failure(absent, {.offline = true}), "--offline");
  const Socket silent = Socket::listen({"127.0.0.1", 0});
  CHECK_CONTAINS(
      failure("127.0.0.1:" + std::to_string(silent.local_port()), {.timeout = std::chrono::milliseconds(200)}),
      "did not answer within 200ms");
  const test::ScriptedServer web([](const ServedRequest&) { return HttpResponse{.status = 200}; });
  CHECK_THROWS_AS(GrpcChannel(web.host()).call("/a.B/C", ""), NetworkError);
}

}  // namespace
}  // namespace crosscheck::net
