/** Ralphy and Ralph TUI on the workload of the part `night`. Neither has steps, so each step is one item. */
import { chmodSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { installPackage } from '../tools.mjs';
import { ITEMS, TURN_SCRIPT, WORKER_COUNT } from './workload.mjs';

const RALPHY = 'ralphy-cli@4.7.2';
const RALPH_TUI = 'ralph-tui@0.11.0';
const BUN = 'bun@1.5.0';

const formatItemId = ({ task, step }) => `ITEM-${task}-${step}`;

/** Installs the rivals if they are not cached, and returns the paths of their programs. */
export function installRivals() {
  const getModulePath = (specifier, path) => join(dirname(installPackage(specifier, { ignoreScripts: true })), path);
  const { platform, arch } = process;
  return {
    ralphy: getModulePath(RALPHY, `ralphy-cli/dist/ralphy-${platform}-${arch}`),
    ralphTui: getModulePath(RALPH_TUI, 'ralph-tui/dist/cli.js'),
    bun: getModulePath(BUN, `@oven/bun-${platform}-${arch === 'arm64' ? 'aarch64' : arch}/bin/bun`),
  };
}

/** Puts a stub `claude` on the PATH. `promptCommand` prints the part of the prompt that names the item. */
function writeStubAgent(repository, { promptCommand, afterTurn = '' }) {
  const text = '<promise>COMPLETE</promise>';
  const events = [
    { type: 'assistant', message: { content: [{ type: 'text', text }] } },
    { type: 'result', subtype: 'success', result: text, usage: { input_tokens: 1, output_tokens: 1 } },
  ];
  const script = String.raw`#!/bin/sh
if [ "$1" = --version ]; then echo '2.0.0 (Claude Code)'; exit; fi
item=$(${promptCommand} | grep -o 'ITEM-[0-9]*-[0-9]*' | head -n 1)
if [ -z "$item" ]; then echo 'The prompt names no item.' >&2; exit 1; fi
IFS=- read prefix task step <<END
$item
END
${TURN_SCRIPT} || exit 1
${afterTurn}
${events.map((event) => `echo '${JSON.stringify(event)}'`).join('\n')}
`;
  chmodSync(repository.writeFile(join(repository.binDirectory, 'claude'), script), 0o755);
}

async function runRalphy(repository) {
  // Ralphy merges the agent's commits, and makes none itself.
  writeStubAgent(repository, {
    promptCommand: 'echo "$*"',
    afterTurn: 'git add results && git commit --quiet --message="$item"',
  });
  const items = ITEMS.map((item) => `  - title: ${formatItemId(item)}\n    parallel_group: ${item.step}\n`);
  repository.writeFile('tasks.yaml', `tasks:\n${items.join('')}`);
  repository.writeFile('.gitignore', 'tasks.yaml\n.ralphy*\n');
  await repository.commitAll();
  const args = ['--yaml', 'tasks.yaml', '--no-browser', '--parallel', '--max-parallel', String(WORKER_COUNT)];
  return repository.runProgram(installRivals().ralphy, args).durationMs;
}

async function runRalphTui(repository) {
  const { bun, ralphTui } = installRivals();
  repository.linkProgram('bun', bun);
  writeStubAgent(repository, { promptCommand: "grep 'Your Task'" });
  const userStories = ITEMS.map(({ task, step }) => ({
    id: formatItemId({ task, step }),
    title: `Write part ${step} of task ${task}`,
    description: 'Write one file.',
    acceptanceCriteria: ['The file exists.'],
    priority: 1,
    passes: false,
    dependsOn: step > 1 ? [formatItemId({ task, step: step - 1 })] : [],
  }));
  repository.writeFile('prd.json', JSON.stringify({ name: 'bench', userStories }));
  repository.writeFile('.ralph-tui/config.toml', 'configVersion = "2.1"\nautoCommit = true\n');
  repository.writeFile('.gitignore', '.ralph-tui/\n');
  await repository.commitAll();
  const options = '--prd prd.json --agent claude --headless --no-setup --no-notify --iterations 40 --delay 0';
  const args = [ralphTui, 'run', ...options.split(' '), '--parallel', String(WORKER_COUNT), '--direct-merge'];
  return repository.runProgram(bun, args).durationMs;
}

/** Each function runs the workload in a new repository, and returns the wall time in milliseconds. */
export const RIVALS = { [RALPHY]: runRalphy, [RALPH_TUI]: runRalphTui };
