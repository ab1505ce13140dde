import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { fill, SAMPLE, SHAPES } from './roots.mjs';
import { CLI, medianOf, printColumns, scratch } from './scratch.mjs';

const CALLS = 21;
const READ = ['task', { action: 'read', id: SAMPLE.id }];
const CALLS_BY_NAME = {
  'Read a task': READ,
  'Preview an update': ['task', { action: 'update', id: SAMPLE.id, notes: 'New' }],
  'Catch up': ['task', { action: 'catch_up', id: SAMPLE.id }],
  "List one project's tasks": ['task', { action: 'list', project: 'p0' }],
  'The queue': ['run', { action: 'queue' }],
};

async function measure(shape) {
  const world = scratch();
  fill(world, shape);
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], cwd: world.root, env: world.env }),
  );
  const time = async ([name, input]) => {
    const began = performance.now();
    const { isError, content } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(content[0].text);
    return performance.now() - began;
  };
  const figures = [['The first read', await time(READ)]];
  for (const [name, call] of Object.entries(CALLS_BY_NAME))
    figures.push([name, await medianOf(CALLS, () => time(call))]);
  const afterEdit = (at) => {
    world.write('project/p0/tasks/task-1/.task', `id: P0-1\ntitle: Edit ${at}\n`);
    return time(READ);
  };
  figures.push(['Read a task, after an outside edit', await medianOf(CALLS, afterEdit)]);
  await client.close();
  world.remove();
  return figures;
}

/** Round trips to a server that is already running. */
export async function benchMcp() {
  const columns = [];
  for (const shape of SHAPES) columns.push(await measure(shape));
  printColumns('Median ms over MCP, by tasks', SHAPES, columns);
}
