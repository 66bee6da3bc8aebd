# Fields for the comparison with a real API server. Each has a schema, and values near the edge of what it allows.
# The test also edits these values at random, and swaps them between fields.
- {schema: {type: string, minLength: 2, maxLength: 4}, values: [a, ab, abcd, abcde, éééé, ""]}
- {schema: {type: string, pattern: '^[a-z]+(-[0-9]+)?$'}, values: [web, web-1, web-, Web, "web\n"]}
- {schema: {type: string, enum: [small, large]}, values: [small, large, Small, ""]}
- {schema: {type: string, enum: [a, null], nullable: true}, values: [a, null, b]}
- {schema: {type: string, nullable: true}, values: [a, null, 1]}
- {schema: {type: string, default: abc, minLength: 2}, values: [null, a, ab]}
- {schema: {type: boolean}, values: [true, false, "true", 0]}
- {schema: {type: integer, minimum: 1, maximum: 10, exclusiveMaximum: true}, values: [0, 1, 9, 10, 2.0, 2.5, "3"]}
- {schema: {type: integer, format: int32}, values: [1, 2147483647, 2147483648, 1.5, 1e3]}
- {schema: {type: integer, multipleOf: 3, enum: [3, 4, 6]}, values: [3, 4, 6, 9]}
- {schema: {type: number, minimum: 0.5, maximum: 2.5}, values: [0, 0.4, 0.5, 1, 2, 2.5, 2.6, 3]}
- {schema: {type: number, minimum: -1.5, exclusiveMinimum: true}, values: [-2, -1.5, -1.4, -1, 0]}
- {schema: {type: number, multipleOf: 0.1}, values: [0.3, 0.35, 0.7, 1.1, 2]}
- {schema: {type: number, multipleOf: 2.5}, values: [7.5, 5, 4, 6.5]}
- {schema: {x-kubernetes-int-or-string: true}, values: [1, a, 1.5, true, [1]]}
- schema: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], pattern: '^[0-9]+%$', minimum: 1}
  values: [0, 5, 5%, "5"]
- {schema: {type: string, format: date}, values: ["2024-02-29", "2023-02-29", "2024-1-01", "0000-01-01"]}
- schema: {type: string, format: date-time}
  values: ["2024-01-02T03:04:05Z", "2024-01-02t03:04:05.5+01:00", "2024-01-02T24:00:00Z", "2024-01-02T03:04:05"]
- {schema: {type: string, format: duration}, values: [1h30m, 3 days, "5", P1D, -1.5s, 2 fortnights, "0"]}
- {schema: {type: string, format: byte}, values: [aGk=, aGk, "", aGkh, a+/=, "===="]}
- {schema: {type: string, format: ipv4}, values: [10.0.0.1, 010.0.0.1, 256.0.0.1, 1.2.3, "::ffff:1.2.3.4"]}
- {schema: {type: string, format: ipv6}, values: ["::1", "2001:db8::", "1:2:3:4:5:6:7:8", "1::2::3", "::1.2.3.4", "1:2:3:4:5:6:7::"]}
- {schema: {type: string, format: cidr}, values: [10.0.0.0/8, 10.0.0.1/32, 10.0.0.0/33, "::/0", 10.0.0.0/08]}
- {schema: {type: string, format: mac}, values: ["01:23:45:67:89:ab", 01-23-45-67-89-AB, 0123.4567.89ab, "01:23:45"]}
- {schema: {type: string, format: hostname}, values: [example.com, a-b, ab-c, a.b, a-b.example.org, exämple.de, a_b]}
- schema: {type: string, format: uri}
  values: ["https://u:p@example.com:80/a?b#c", /path, path, "mailto:a@b", "http://[::1]:80", "http://a b", "http://a/%zz", "//a"]
- {schema: {type: string, format: email}, values: [a@example.com, "A B <a.b@c>", '"a b"@c', a@, a..b@c, a@b (c)]}
- {schema: {type: string, format: uuid}, values: [123e4567-e89b-12d3-a456-426614174000, 123E4567E89B12D3A456426614174000]}
- {schema: {type: string, format: uuid4}, values: [123e4567-e89b-42d3-a456-426614174000, 123e4567-e89b-42d3-c456-426614174000]}
- {schema: {type: string, format: isbn}, values: ["0321751043", 978-0321751041, "0321751044", 080442957X]}
- {schema: {type: string, format: creditcard}, values: [4111 1111 1111 1111, "4111111111111112"]}
- {schema: {type: string, format: ssn}, values: [123-45-6789, "123456789"]}
- {schema: {type: string, format: hexcolor}, values: ["#fff", a0b1c2, "#ffff"]}
- {schema: {type: string, format: rgbcolor}, values: ["rgb(0, 10, 255)", "rgb(0,0,256)", "rgb(01,0,0)"]}
- {schema: {type: string, format: bsonobjectid}, values: [507f1f77bcf86cd799439011, 507f]}
- {schema: {type: string, format: made-up}, values: [anything, 1]}
- {schema: {type: array, items: {type: integer}, minItems: 1, maxItems: 2}, values: [[], [1], [1, 2, 3], [null], [a]]}
- {schema: {type: array, items: {type: string, default: x}}, values: [[null], [a, null], [1]]}
- {schema: {type: array, items: {type: string}, x-kubernetes-list-type: set}, values: [[a, b], [a, b, a], []]}
- {schema: {type: array, items: {type: number}, x-kubernetes-list-type: set}, values: [[1, 1.5], [1, 1.0]]}
- schema:
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [port, protocol]
    items:
      type: object
      required: [port]
      properties: {port: {type: integer}, protocol: {type: string, default: TCP}, name: {type: string}}
  values:
    - [{port: 1}, {port: 2}]
    - [{port: 1}, {port: 1, protocol: UDP}]
    - [{port: 1, name: a}, {port: 1, protocol: TCP}]
    - [{name: a}]
- schema:
    type: object
    required: [a, b]
    properties: {a: {type: string}, b: {type: integer, default: 1}, c: {type: object, default: {}, properties: {d: {type: string, default: e}}}}
  values: [{a: x}, {}, {a: null}, {a: x, b: null}, {a: x, z: 1}, {a: x, z: null}, {a: x, c: {d: 1}}]
- schema: {type: object, additionalProperties: {type: string, maxLength: 2}, minProperties: 1, maxProperties: 2}
  values: [{}, {a: b}, {a: null}, {a: b, c: d, e: null}, {a: b, c: d, e: f}, {a: 1}, {a: long}]
- {schema: {type: object, additionalProperties: true}, values: [{a: 1}, {a: {b: 1}}, {a: [{b: 1}]}, {a: null}, {a: {}}]}
- {schema: {type: object}, values: [{}, {a: 1}]}
- {schema: {x-kubernetes-preserve-unknown-fields: true}, values: [{a: {b: null}}, [1, {a: 1}], text, null]}
- schema: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: object, properties: {a: {type: integer}}}}}
  values: [{other: {x: 1}}, {known: {a: 1}}, {known: {b: 1}}, {known: 1}]
- schema: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}
  values: [[{a: {b: 1}}], [1]]
- schema: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
  values:
    - {apiVersion: v1, kind: Pod, spec: {}}
    - {apiVersion: a/v1, kind: Pod, metadata: {name: "Any:Name", namespace: ns, labels: {a: b}}}
    - {kind: Pod}
    - {apiVersion: a/b/c, kind: Pod}
    - {apiVersion: v1, kind: Pod, metadata: {name: a/b}}
    - {apiVersion: v1, kind: Pod, metadata: {lables: {}}}
    - {apiVersion: v1, kind: Pod, metadata: {labels: {a: 1}}}
- schema:
    type: object
    properties: {a: {type: string}, b: {type: string}}
    oneOf: [{required: [a]}, {required: [b]}]
  values: [{}, {a: x}, {b: x}, {a: x, b: x}, {a: x, b: null}]
- schema: {type: string, anyOf: [{maxLength: 1}, {pattern: ^x}], allOf: [{minLength: 1}], not: {enum: [xx]}}
  values: ["", a, ab, xa, xx]
- schema:
    type: object
    properties: {min: {type: integer}, max: {type: integer, default: 5}}
    x-kubernetes-validations:
      - {rule: self.min <= self.max, messageExpression: "'%d is over %d'.format([self.min, self.max])", fieldPath: .min}
  values: [{min: 1}, {min: 6}, {min: 6, max: 7}, {}, {min: null, max: 1}]
- schema:
    type: object
    properties: {a: {type: string, nullable: true}, b: {type: string}}
    x-kubernetes-validations: [{rule: has(self.a) != has(self.b), message: one of a and b, reason: FieldValueForbidden}]
  values: [{}, {a: x}, {a: null}, {a: null, b: x}, {a: x, b: x}]
- schema:
    type: object
    properties: {x-y: {type: integer}, namespace: {type: string, maxLength: 9}, o: {type: object, properties: {p: {type: integer}}}}
    x-kubernetes-validations: [{rule: "self.?x__dash__y.orValue(0) + self.?o.?p.orValue(1) < 4 && self.?__namespace__.orValue('') != 'no'"}]
  values: [{}, {x-y: 2}, {x-y: 3}, {x-y: 3, o: {p: 0}}, {o: {}}, {namespace: "no"}, {namespace: ok}]
- schema: {type: number, x-kubernetes-validations: [{rule: self / 2.0 > 0.4 && self < 3}]}
  values: [1, 0.8, 0.9, 3, 2.9]
- schema: {type: integer, x-kubernetes-validations: [{rule: 100 / self > 10 && self * self < 50}]}
  values: [0, 1, 7, 8, 9223372036854775807]
- schema:
    x-kubernetes-int-or-string: true
    x-kubernetes-validations: [{rule: "type(self) == int ? self > 1 : self.endsWith('%')"}]
  values: [1, 2, 5%, five]
- schema:
    type: array
    maxItems: 5
    items: {type: object, properties: {name: {type: string, maxLength: 9}}}
    x-kubernetes-validations: [{rule: "self.all(a, self.exists_one(b, a.name == b.name))"}]
  values: [[], [{name: a}, {name: b}], [{name: a}, {name: a}], [{}]]
- schema:
    type: array
    maxItems: 5
    items: {type: integer, x-kubernetes-validations: [{rule: self % 2 == 0}]}
    x-kubernetes-validations: [{rule: self.isSorted() && self.sum() < 10 && self.max() > 0}]
  values: [[2, 4], [4, 2], [2, 3], [4, 6], [], [0]]
- schema:
    type: array
    maxItems: 5
    x-kubernetes-list-type: set
    items: {type: string, maxLength: 5}
    x-kubernetes-validations: [{rule: "self == ['a', 'b'] || size(self + ['c']) == 1"}]
  values: [[a, b], [b, a], [a], [c], []]
- schema:
    type: object
    maxProperties: 5
    additionalProperties: {type: integer, x-kubernetes-validations: [{rule: self >= 0}]}
    x-kubernetes-validations: [{rule: "'a' in self && self.all(k, v, size(k) > v)"}]
  values: [{a: 0}, {a: 1}, {a: 0, bcd: 2}, {b: 0}, {a: -1}, {a: null}]
- schema: {type: string, format: date-time, x-kubernetes-validations: [{rule: "self > timestamp('2024-01-01T00:00:00Z') && self.getHours() < 12"}]}
  values: ["2024-01-02T03:04:05Z", "2024-01-02T13:04:05+02:00", "2023-12-31T03:04:05Z", "2024-01-02t03:04:05z"]
- schema: {type: string, format: duration, x-kubernetes-validations: [{rule: "self >= duration('1m') && self <= duration('48h')"}]}
  values: [59s, 1m, 2d, 1w, 1 hour 5 minutes]
- schema: {type: string, format: byte, maxLength: 20, x-kubernetes-validations: [{rule: size(self) == 2}]}
  values: [aGk=, aGkh, a+8=]
- schema: {type: string, maxLength: 30, x-kubernetes-validations: [{rule: "quantity(self).isLessThan(quantity('2Gi'))"}]}
  values: [1Gi, 2Gi, 2G, 1GB, 500m, 1e9, +1.5Mi, .5]
- schema: {type: string, maxLength: 30, x-kubernetes-validations: [{rule: "isQuantity(self) && quantity(self).isInteger()"}]}
  values: ["1", 1k, 1.5k, 1000m, 1Ki, 1.5Ki, 100Ti, 1e2, "1.0"]
- schema: {type: string, maxLength: 50, x-kubernetes-validations: [{rule: "url(self).getScheme() == 'https' && url(self).getPort() == ''"}]}
  values: ["https://example.com/a", "https://example.com:1", "http://a", example.com, "https://a/#b"]
- schema: {type: string, maxLength: 50, x-kubernetes-validations: [{rule: "isIP(self) ? ip.isCanonical(self) : cidr('10.0.0.0/8').containsCIDR(self)"}]}
  values: [10.0.0.1, "2001:db8::1", "2001:db8:0::1", 10.1.0.0/16, 11.0.0.0/16, 10.0.0.0/7]
- schema: {type: string, maxLength: 30, x-kubernetes-validations: [{rule: "semver(self, true).isGreaterThan(semver('1.2.3-rc.1'))"}]}
  values: [1.2.3, v1.3, 1.2.3-rc.2, 1.2.3-rc, 1.2.3-1, 01.2.4+b]
- schema: {type: string, maxLength: 30, x-kubernetes-validations: [{rule: "!format.qualifiedName().validate(self).hasValue()"}]}
  values: [a.b/c_d, A/b, a/, -a]
- schema: {type: string, maxLength: 30, x-kubernetes-validations: [{rule: "self.trim().lowerAscii().split('-')[1].substring(1).matches('^[a-z]+$') && int(self.find('[0-9]+')) < 50"}]}
  values: [" A1-BC ", a1-b, a99-bc, a-bc, a1]
- schema:
    type: string
    maxLength: 9
    x-kubernetes-validations:
      - {rule: self == oldSelf || oldSelf == 'draft', message: is immutable}
      - {rule: "oldSelf.hasValue() || self != 'final'", optionalOldSelf: true}
  values: [draft, final, other]
- schema:
    type: array
    maxItems: 5
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [name]
    items:
      type: object
      required: [name]
      properties: {name: {type: string}, size: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}}
  values: [[{name: a, size: 1}, {name: b, size: 5}], [{name: b, size: 2}, {name: a, size: 3}], [{name: c, size: 0}], [{name: a}]]
