import { planOf, type World } from './world';

/** A root with something in every state, for the tests that look at whole views. */
export function showcase(world: World) {
  const task = (id: string, title: string, fields: object, plan?: string) =>
    world.task(
      id,
      { title, project: id.startsWith('API') ? 'api' : 'shop', order: Number(id.slice(4)), ...fields },
      plan,
    );
  const checked = (...steps: string[]) =>
    planOf(
      steps.map((step) => `${step} -> verify: \`npm test\``),
      { criteria: ['The tests pass -> verify: `npm test`'] },
    );
  task(
    'API-001',
    'Design the order schema',
    {},
    planOf(['run: `echo "create table orders;" > schema.sql` (write-exception: schema.sql)']),
  );
  task(
    'API-002',
    'Add the orders endpoint',
    { depends_on: '[API-001]', priority: 'P0' },
    checked('Write the handler', 'Validate the body', 'Document it'),
  );
  task('API-003', 'Rate-limit the public API', { depends_on: '[API-002]' });
  task('SHO-001', 'Show the cart total', {}, checked('Sum the lines', 'Show the tax'));
  task(
    'SHO-002',
    'Check out with a saved card',
    { depends_on: '[API-002, SHO-001]', deadline: '2020-12-24' },
    [
      '# Plan: Check out with a saved card',
      'Plan Status: review',
      '',
      '## Goal',
      'A returning customer pays in one click.',
      '',
      '## Success Criteria',
      '- [ ] The tests pass -> verify: `npm test`',
      '- [ ] Checkout works correctly',
      '',
      '## Steps',
      '1. [ ] List the saved cards (write-exception: src/cards/**) -> verify: `npm test -- cards`',
      '2. [ ] Charge the chosen card (write-exception: src/checkout/**, .env) -> verify: `npm test -- checkout || true`',
      '',
    ].join('\n'),
  );
  task('SHO-003', 'Send the receipt by e-mail', { depends_on: '[SHO-002]', priority: 'P2' });
  task('SHO-004', '支持中文商品搜索', { priority: 'P2' }, checked('接入分词'));
  world.edit('project/api/.project', 'Be useful.', 'Serve orders quickly and safely.');
  world.edit('project/shop/.project', 'Be useful.', 'Let people buy in under a minute.');
  for (const id of ['API-001', 'API-002', 'SHO-001', 'SHO-004']) world.ok('plan', 'approve', id, '--apply');
  world.ok('role', 'executor');
  world.ok('run', 'API-001');
  world.ok('task', 'start', 'API-002', '--apply');
  world.ok('task', 'block', 'SHO-004', '--reason', 'The search cluster has no key yet.', '--apply');
}
