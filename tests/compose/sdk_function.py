"""A composition function on the official Python SDK. Its input says how to behave."""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor

import grpc
from crossplane.function import resource, response
from crossplane.function.proto.v1 import run_function_pb2 as messages


def run_function(request: messages.RunFunctionRequest, _: grpc.ServicerContext) -> messages.RunFunctionResponse:
    reply = response.to(request)
    behaviour = resource.struct_to_dict(request.input).get("behaviour")
    if behaviour == "crash":
        os._exit(7)
    elif behaviour == "raise":
        raise ValueError("out of cheese")
    elif behaviour == "fatal":
        response.fatal(reply, "no")
    elif behaviour == "compose":
        compose(request, reply)
    return reply


def compose(request: messages.RunFunctionRequest, reply: messages.RunFunctionResponse) -> None:
    wanted = reply.requirements.resources["maps"]
    wanted.api_version, wanted.kind = "v1", "ConfigMap"
    wanted.match_labels.SetInParent()
    found = [resource.struct_to_dict(item.resource)["data"] for item in request.required_resources["maps"].items]
    spec = resource.struct_to_dict(request.observed.composite.resource)["spec"]
    made = reply.desired.resources["made"]
    made.resource.update({"apiVersion": "v1", "kind": "Thing", "echo": spec["in"], "found": found})
    made.ready = messages.READY_TRUE
    reply.desired.composite.connection_details["password"] = request.credentials["db"].credential_data.data["password"]
    reply.conditions.add(type="Up", status=messages.STATUS_CONDITION_FALSE, reason="Down")
    reply.context["seen"] = True
    response.warning(reply, "careful")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--address", required=True)
    parser.add_argument("--insecure", action="store_true")
    parser.add_argument("--protocol", default="v1")
    args = parser.parse_args()
    method = grpc.unary_unary_rpc_method_handler(
        run_function, messages.RunFunctionRequest.FromString, messages.RunFunctionResponse.SerializeToString
    )
    service = f"apiextensions.fn.proto.{args.protocol}.FunctionRunnerService"
    server = grpc.server(
        ThreadPoolExecutor(2), [grpc.method_handlers_generic_handler(service, {"RunFunction": method})]
    )
    server.add_insecure_port(args.address)
    server.start()
    server.wait_for_termination()


if __name__ == "__main__":
    main()
