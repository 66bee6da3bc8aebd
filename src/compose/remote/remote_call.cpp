#include "compose/remote/remote_call.h"

#include <fmt/core.h>

#include "compose/remote/wire.h"

namespace crosscheck::compose {
namespace {

/// The wire carries no origins. Gives `value` those of `before` wherever it is unchanged.
void restore_origins(doc::Value& value, const doc::Value& before) {
  if (value == before) {
    value = before;
    return;
  }
  if (value.kind() != before.kind() || value.empty()) return;
  value.set_origin(before.origin());
  value.set_slot(before.slot());
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (value.is_list()) {
      restore_origins(value.mutable_items()[i], before.at(i));
    } else {
      const doc::Value& old = before[value.entries()[i].key];
      restore_origins(value.mutable_value_at(i), old);
    }
  }
}

void restore_origins(Response& response, const Request& request) {
  restore_origins(response.context, request.context);
  for (auto& [key, resource] : response.desired.resources) {
    const auto before = request.desired.resources.find(key);
    if (before != request.desired.resources.end()) restore_origins(resource.object, before->second.object);
  }
}

}  // namespace

FailedCall::FailedCall(const net::GrpcReply& reply)
    : Error(fmt::format("the function failed with {}: {}", net::grpc_status_name(reply.status), reply.message)),
      details(reply.message) {}

Response call_remote(net::GrpcChannel& server, const Request& request) {
  const std::string bytes = encode_request(request);
  net::GrpcReply reply = server.call("/apiextensions.fn.proto.v1.FunctionRunnerService/RunFunction", bytes);
  if (reply.status == net::kGrpcUnimplemented)
    reply = server.call("/apiextensions.fn.proto.v1beta1.FunctionRunnerService/RunFunction", bytes);
  if (reply.status != net::kGrpcOk) throw FailedCall(reply);
  Response response = decode_response(reply.body);
  restore_origins(response, request);
  return response;
}

}  // namespace crosscheck::compose
