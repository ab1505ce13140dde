import fc from 'fast-check';

/** Quick and repeatable by default. `PROPERTY_RUNS=100000 PROPERTY_SEED=7` searches further. */
export const PROPERTY_RUNS = {
  numRuns: Number(process.env.PROPERTY_RUNS ?? 500),
  seed: Number(process.env.PROPERTY_SEED ?? 1),
};

const PIECES = [
  ...[
    '\n',
    '\n',
    '\r\n',
    ' ',
    '  ',
    '\t',
    ':',
    ': ',
    '：',
    '|',
    '>',
    '-',
    '- ',
    '#',
    ' #',
    '"',
    "'",
    '\\',
    '`',
    '```',
    '[',
    ']',
    '(',
    ')',
  ],
  ...[
    'id',
    'title',
    'status: ready',
    'null',
    '中',
    '🎉',
    '\uFEFF',
    '\u2028',
    '\u00a0',
    '<<<<<<< ',
    '$&',
    '&a',
    '*a',
    '{',
    '}',
  ],
  ...[
    '## Steps\n',
    '## Success Criteria\n',
    '1. [ ] ',
    '- [x] ',
    '[-]',
    ' -> verify: ',
    'run: ',
    'write-exception: ',
    '<!--',
    '-->',
    'Plan Status: ',
  ],
];

/** Text made of the things that our formats give meaning to. */
export const awkwardText = fc
  .array(
    fc.oneof(
      { arbitrary: fc.constantFrom(...PIECES), weight: 5 },
      { arbitrary: fc.string({ maxLength: 4 }), weight: 1 },
    ),
    { maxLength: 16, size: 'max' },
  )
  .map((pieces) => pieces.join(''));

/** A text with awkward text in the place of a few of its characters. */
export function mutationsOf(sample: string) {
  return fc
    .tuple(awkwardText, fc.nat(sample.length), fc.nat(6))
    .map(([text, at, cut]) => sample.slice(0, at) + text + sample.slice(at + cut));
}
