import fc from 'fast-check';
import assert from 'node:assert/strict';
import * as v from 'valibot';
import { configSchema, settingsSchema } from '../../src/formats/config-files';
import { delegateSchema } from '../../src/formats/delegate-files';
import { editJson, parseJson } from '../../src/formats/json-file';
import { PROPERTY_RUNS } from '../support/arbitraries';

const faultIn = (text: string) => {
  const { fault } = parseJson(text, settingsSchema);
  return `${fault?.line}: ${fault?.message}`;
};
const valueOf = (text: string) => {
  const { value, fault } = parseJson(text, v.any());
  assert.equal(fault, undefined, text);
  return value;
};

describe('a JSON file', () => {
  it('takes a keyword in any case or width, and leaves other text as it is', () => {
    const config = parseJson('{"role": "Executor ", "language": "ＺＨ", "root": "/My Root "}', configSchema).value;
    assert.deepEqual([config?.role, config?.language, config?.root], ['executor', 'zh', '/My Root ']);
    assert.equal(parseJson('{"agent": "Claude"}', settingsSchema).value?.agent, 'claude');
    assert.equal(
      parseJson('{"title": "T", "kind": "Spike", "status": "RUNNING"}', delegateSchema).value?.status,
      'running',
    );
  });

  for (const [name, text, report] of [
    ['a keyword that is none', '{"agent": "Clod"}', /^1: agent: .*"Clod"/],
    ['a key in another case', '{\n"Sandbox": "off"}', /^2: Write "Sandbox" as "sandbox"/],
    ['a key with a hyphen', '{"stop-gate": 3}', /as "stop_gate"/],
    ['a curly quote', '{\n“agent”: "claude"}', /^2: .*InvalidSymbol: “agent”/],
    ['a version in quotes', '{"version": "1"}', /must be the number 1/],
    ['deep arrays', `{\n"a": ${'['.repeat(1_000_000)}`, /^2: .*more than 100 levels/],
    ['deep objects', '{"a":'.repeat(101), /more than 100 levels/],
  ] as const) {
    it(`names the cause for ${name}`, () => assert.match(faultIn(text), report));
  }

  it('counts only nesting as depth', () => {
    assert.equal(valueOf(JSON.stringify({ text: '['.repeat(500), list: Array(500).fill([]) })).list.length, 500);
  });

  it('is edited where readers look when a key is given twice', () => {
    assert.deepEqual(valueOf(editJson('{"a": 1, "b": 0, "a": 2}', ['a'], 3)), { b: 0, a: 3 });
    assert.deepEqual(valueOf(editJson('{"a": 1, "a": 2}', ['a'], undefined)), {});
  });

  it('is edited when it is empty, null or only a comment', () => {
    for (const text of [undefined, '\uFEFF', 'null', '// mine'])
      assert.deepEqual(valueOf(editJson(text, ['a', 'b'], 1)), { a: { b: 1 } });
    assert.match(editJson('// mine', ['a'], 1), /^\/\/ mine\n/);
  });

  const key = fc.constantFrom('a', 'b', 'c', '中 文');
  const leaf = fc.constantFrom('1', 'null', '"x // y"', '[ 1,2 ]', '{}', '{"a":1,}', '{ "b" : { "c":2 } }');
  const member = fc.record({ key, leaf, comment: fc.constantFrom('', ' // why', ' /* why, */') });
  const file = fc.record({
    members: fc.array(member, { maxLength: 4 }),
    indent: fc.constantFrom('  ', '\t', '    '),
    lineEnd: fc.constantFrom('\n', '\r\n'),
    bom: fc.constantFrom('', '\uFEFF'),
    lastComma: fc.constantFrom('', ','),
  });

  it('changes one value in an edit, and no line but its own', () => {
    const value = fc.constantFrom<unknown>(undefined, 7, 'new', ['x'], { c: { a: 1 } });
    const path = fc.array(key, { minLength: 1, maxLength: 3 });
    const property = fc.property(file, path, value, ({ members, indent, lineEnd, bom, lastComma }, path, value) => {
      const lines = members.map(
        (one, at) => `${indent}"${one.key}": ${one.leaf}${at < members.length - 1 ? ',' : lastComma}${one.comment}`,
      );
      const before = bom + ['{', ...lines, '}', ''].join(lineEnd);
      const after = editJson(before, path, value);

      const expected = valueOf(before);
      let holder = expected;
      for (const name of path.slice(0, -1)) {
        const isObject = holder?.[name]?.constructor === Object;
        holder = isObject ? holder[name] : value === undefined ? undefined : (holder[name] = {});
      }
      if (value === undefined) delete holder?.[path.at(-1)!];
      else holder[path.at(-1)!] = value;
      assert.deepEqual(valueOf(after), expected);

      // A neighbour may gain or lose its comma.
      const withoutCommas = (text: string) => text.replaceAll(',', '');
      for (const line of lines.filter((_, at) => members[at].key !== path[0]))
        assert.ok(withoutCommas(after).includes(lineEnd + withoutCommas(line)), after);
      assert.equal(after.startsWith('\uFEFF'), bom !== '');
      if (lineEnd === '\r\n') assert.doesNotMatch(after, /(?<!\r)\n/);
    });
    fc.assert(property, PROPERTY_RUNS);
  });
});
