import fc from 'fast-check';
import assert from 'node:assert/strict';
import * as v from 'valibot';
import { readEntries, valuesReader } from '../../src/formats/key-values';
import { editTask, formatTask, parseTask, TASK_KEYS } from '../../src/formats/task-file';
import { line, text } from '../../src/operations/inputs';
import { awkwardText, mutationsOf, PROPERTY_RUNS } from '../support/arbitraries';

const CLEAN =
  'id: APP-001\ntitle: Fix it\nstatus: in_progress\npriority: P0\norder: 3\ncreated: 2027-01-05\ndepends_on: [A-1, B-2]\nnotes: |\n  one\n\n  two\n';

/** How the original skill reads a file. */
function readAsOriginal(source: string) {
  const values: Record<string, string> = {};
  const lines = source.split(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/);
  for (let at = 0; at < lines.length; at++) {
    const colon = lines[at].indexOf(':');
    if (colon < 0 || lines[at].startsWith(' ')) continue;
    const key = lines[at].slice(0, colon);
    values[key] = lines[at].slice(colon + 1).trim();
    if (values[key] !== '|') continue;
    const block = [];
    while (at + 1 < lines.length && /^( |$)/.test(lines[at + 1])) block.push(lines[++at].replace(/^ {2}/, ''));
    values[key] = block.join('\n').trimEnd();
  }
  return values;
}

describe('a .task file', () => {
  it('has the same values whether one match or a walk over its lines takes it apart', () => {
    const readValues = valuesReader(TASK_KEYS);
    const withValue = fc.tuple(fc.constantFrom('title', 'notes'), fc.constantFrom('', '|\n  '), awkwardText);
    const texts = fc.oneof(
      mutationsOf(CLEAN),
      withValue.map(([key, lead, value]) => `id: A-1\n${key}: ${lead}${value}\nplan_file: a.md\n`),
    );
    fc.assert(
      fc.property(texts, (source) => {
        const walked = readEntries(source);
        assert.deepEqual(
          TASK_KEYS.map(readValues(source)),
          TASK_KEYS.map((key) => walked.get(key)?.value),
        );
      }),
      PROPERTY_RUNS,
    );
  });

  for (const title of [
    'Fix: login #12',
    '[WIP] x',
    '* star',
    '"a" and "b"',
    '1.10',
    'true',
    'null',
    '`code`',
    '修复：登录',
  ]) {
    it(`reads the title ${title} whole`, () =>
      assert.equal(parseTask(`id: A-1\ntitle: ${title}\n`).fields.title, title));
  }

  for (const [name, variant] of Object.entries({
    'a byte order mark': `\uFEFF${CLEAN}`,
    CRLF: CLEAN.replaceAll('\n', '\r\n'),
    'no final line end': CLEAN.trimEnd(),
    'capitals and spaces': CLEAN.replace('status: in_progress', 'Status : In Progress ').replace('P0', 'p0'),
    comments: `# mine: yes\n${CLEAN.replace('P0', 'P0  # urgent').replace('B-2]', 'B-2] # both')}`,
    'full-width punctuation': CLEAN.replace('title: ', 'title：')
      .replace('A-1, ', 'A-1，')
      .replace('2027-01-05', '2027年1月5日'),
    'another date spelling': CLEAN.replace('2027-01-05', '2027/1/5'),
    'a wrapped title': CLEAN.replace('Fix it', 'Fix\n  it'),
    'quoted values': CLEAN.replace('Fix it', '"Fix \\u0069t"').replace('P0', "'P0'").replace('A-1', '"A-1"'),
    'a block list': CLEAN.replace('[A-1, B-2]', '\n  - A-1\n  - B-2'),
    'an unindented block list': CLEAN.replace('[A-1, B-2]', '\n- A-1\n- B-2'),
    'a list without brackets': CLEAN.replace('[A-1, B-2]', 'A-1 B-2'),
    'YAML blocks': CLEAN.replace('notes: |', 'notes: |-').replace('Fix it', '>-\n  Fix\n  it'),
    'a repeated key': `priority: P3\n${CLEAN}`,
    'a stray space before a key': CLEAN.replace('status', ' status').replace('depends_on', 'Depends-On'),
    'prose that looks like a key': `${CLEAN}Status: Done\ndepends_on_cross: none\n`,
    nulls: `${CLEAN}deadline: null\ncompleted: ~\n`,
  })) {
    it(`reads the same with ${name}`, () => assert.deepEqual(parseTask(variant), parseTask(CLEAN)));
  }

  it('warns of an ambiguous date instead of guessing', () => {
    const { fields, faults } = parseTask('id: A-1\ndeadline: 01/02/2027\n');
    assert.deepEqual(
      [fields.deadline, faults.map(({ line, severity }) => [line, severity])],
      ['01/02/2027', [[2, 'warning']]],
    );
  });

  it('keeps unknown keys, comments, order, mixed line ends and the byte order mark through an edit', () => {
    const before =
      '\uFEFFpriority: P1 # why\r\n# note\nowner: me\r\nid: A-1\ndepends_on:\n  - B-1\n\nextra: |\n  priority: P9\nstatus: ready';
    assert.equal(editTask(before, { priority: 'P0', id: 'A-1' }), before.replace('P1 #', 'P0 #'));
    assert.equal(editTask(before, { depends_on: ['B-1', 'B-2'] }), before.replace('\n  - B-1', ' [B-1, B-2]'));
    assert.equal(editTask(before, { notes: 'new' }), `${before}\r\nnotes: |\r\n  new`);
  });

  it('reads the same here and under the original line grammar, whatever is written', () => {
    const accepted = (schema: v.GenericSchema<string>) =>
      awkwardText.filter((value) => v.is(schema, value)).map((value) => v.parse(schema, value));
    const values = fc.record({ title: accepted(line('')), description: accepted(text('')), notes: accepted(text('')) });
    const property = fc.property(values, values, (first, second) => {
      const created = formatTask({ ...parseTask(CLEAN).fields, ...first });
      for (const [source, expected] of [
        [created, first],
        [editTask(created, second), second],
      ] as const) {
        assert.deepEqual(parseTask(source), { fields: { ...parseTask(CLEAN).fields, ...expected }, faults: [] });
        assert.deepEqual(readAsOriginal(source), {
          ...readAsOriginal(formatTask(parseTask(CLEAN).fields)),
          ...expected,
        });
      }
    });
    fc.assert(property, PROPERTY_RUNS);
  });

  it('reads a list that nests without end as its text', () => {
    for (const item of ['['.repeat(200_000), '- '.repeat(200_000).trim(), '"'.repeat(200_000)])
      assert.equal(parseTask(`id: A-1\nnotes:\n  - ${item}\n`).fields.notes, `- ${item}`);
  });

  it('never throws', () =>
    fc.assert(
      fc.property(awkwardText, (source) => Array.isArray(parseTask(source).faults)),
      PROPERTY_RUNS,
    ));
});
