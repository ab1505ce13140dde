/** What the protocol allows an agent to say, and the five real ones do not. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { planOf, World } from '../support/world';

/** Answers each method with a fixed result, and keeps the requests in a cache folder, where they count as no work. */
const AGENT = `
const results = JSON.parse(process.argv[2]);
require('readline').createInterface(process.stdin).on('line', (line) => {
  require('fs').appendFileSync(process.env.HOME + '/.cache/requests', line + '\\n');
  const { id, method } = JSON.parse(line);
  console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] }));
});`;

function runWith(results: object) {
  const world = new World();
  const all = {
    initialize: { protocolVersion: 1 },
    'session/new': { sessionId: 's' },
    'session/set_config_option': { configOptions: [] },
    'session/prompt': { stopReason: 'end_turn' },
    ...results,
  };
  const command = ['node', world.write(join(world.dir, 'agent.cjs'), AGENT), JSON.stringify(all)];
  world.settings({ agent: { protocol: 'acp', command }, attempts_per_step: 1 });
  world.ready('APP-001', planOf(['Do it -> verify: `true`']));
  const { status, stdout, stderr } = world.cli('run');
  const requests = world.read(join(world.home, '.cache/requests')).trim().split('\n');
  return { status, said: stdout + stderr, requests: requests.map((line) => JSON.parse(line)) };
}

describe('an ACP agent', () => {
  it('is told who we are, and is put in its asking mode by a config option', () => {
    const options = [
      { group: 'all', name: 'All', options: ['yolo', 'default'].map((value) => ({ value, name: value })) },
    ];
    const configOptions = [
      { id: 'care', name: 'Care', category: 'mode', type: 'select', currentValue: 'yolo', options },
    ];
    const { status, said, requests } = runWith({ 'session/new': { sessionId: 's', configOptions } });
    assert.equal(status, 0, said);
    assert.equal(requests[0].params.clientInfo.name, 'plan-manager');
    assert.deepEqual(requests[2].params, { sessionId: 's', configId: 'care', value: 'default' });
  });

  it('gets no session if it speaks another version', () => {
    const { status, said, requests } = runWith({ initialize: { protocolVersion: 2 } });
    assert.deepEqual([status, requests.length], [1, 1]);
    assert.match(said, /speaks version 2/);
  });

  it('has done no step that it refused, however easily the check passes', () => {
    const { status, said } = runWith({ 'session/prompt': { stopReason: 'refusal' } });
    assert.equal(status, 1);
    assert.match(said, /blocked.*refused to go on/);
  });
});
