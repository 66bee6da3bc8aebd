import base64
import crypto
import datetime
import json
import math
import net
import regex
import runtime
import template
import units
import yaml

a = "{:>+8,.2f} {k!r} {:#x}".format(1.5, 255, k="é").upper().rsplit(" ", 1)
b = yaml.decode(yaml.encode({l = [1, None, "x\ny"]})) | json.decode('{"m": 1e3}')
c = regex.replace("ab12", r"(?P<w>[a-z]+)(?=\d)", "$w-")
d = template.execute("{{#each l}}{{@index}}{{#if (eq this 1)}}!{{/if}}{{/each}}", b)
e = [net.CIDR_subnet("10.0.0.0/16", 8, 1), math.gcd(4, 6), units.to_Ki(2048), crypto.md5(base64.encode("a"))]
f = runtime.catch(lambda { int("x", 16) })
g = datetime.validate("2024-02-29", "%Y-%m-%d")
h = "${b: #json}" + str(sorted(zip([1], "a")[0][:1]))
