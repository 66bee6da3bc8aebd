"""A composition function on the official Python SDK. Its input, or else the XR, says how to behave."""

import argparse
import contextlib
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc
from crossplane.function import resource, response
from crossplane.function.proto.v1 import run_function_pb2 as messages


def run_function(request: messages.RunFunctionRequest, _: grpc.ServicerContext) -> messages.RunFunctionResponse:
    reply = response.to(request)
    spec = resource.struct_to_dict(request.observed.composite.resource).get("spec", {})
    behaviour = resource.struct_to_dict(request.input).get("behaviour", spec.get("behaviour"))
    if behaviour == "crash":
        print("farewell", flush=True)
        os._exit(7)
    elif behaviour == "probe":
        data = {"could": " ".join(abilities(spec))}
        reply.desired.resources["found"].resource.update({"apiVersion": "v1", "kind": "ConfigMap", "data": data})
        reply.desired.resources["found"].ready = messages.READY_TRUE
    elif behaviour == "fork":
        # Far past the sandbox's limit, and yet harmless if that should fail.
        for _ in range(1000):
            if os.fork() == 0:
                time.sleep(20)
                os._exit(0)
    elif behaviour == "raise":
        raise ValueError("out of cheese")
    elif behaviour == "fatal":
        response.fatal(reply, "no")
    elif behaviour == "compose":
        compose(request, reply)
    return reply


def abilities(spec: dict[str, Any]) -> list[str]:
    attempts = {
        "scratch": lambda: Path("/tmp/scratch").write_text("a"),
        "root": lambda: Path("/written").write_text("a"),
        "file": lambda: Path(spec["file"]).read_text(),
        "port": lambda: socket.socket().connect(("127.0.0.1", int(spec["port"]))),
    }
    found = [name for name in ("FROM_IMAGE", "HOST_SECRET") if name in os.environ]
    for name, attempt in attempts.items():
        with contextlib.suppress(OSError):
            attempt()
            found.append(name)
    return found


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
