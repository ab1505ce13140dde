import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

/** `PLAN_MANAGER_BENCH_CLI` selects the `cli.js` of another build, for comparison. */
export const CLI = resolve(process.env.PLAN_MANAGER_BENCH_CLI || 'dist/cli.js');

/** A root and a home of their own, with an otherwise empty environment. */
export function scratch() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'plan-manager-bench-')));
  const root = join(dir, 'root');
  const env = { HOME: join(dir, 'home'), PATH: '/usr/bin:/bin' };
  const write = (name, text) => {
    mkdirSync(dirname(resolve(root, name)), { recursive: true });
    writeFileSync(resolve(root, name), text);
    return resolve(root, name);
  };
  /** Gives the milliseconds that the whole process took. */
  const time = (args, input) => {
    const began = performance.now();
    const { status, stderr } = spawnSync(process.execPath, args, {
      cwd: root,
      env,
      input,
      maxBuffer: 2 ** 30,
    });
    if (status !== 0 && stderr.length > 0) throw new Error(`${args.join(' ')}: ${stderr}`);
    return performance.now() - began;
  };
  mkdirSync(env.HOME);
  return {
    root,
    env,
    write,
    time,
    cli: (...args) => time([CLI, ...args]),
    json: (...args) =>
      JSON.parse(spawnSync(process.execPath, [CLI, ...args, '--json'], { cwd: root, env, maxBuffer: 2 ** 30 }).stdout),
    /** The most megabytes that a command held. */
    peak(...args) {
      const report = "process.on('exit', () => console.error(process.resourceUsage().maxRSS))";
      const options = { cwd: root, env, stdio: ['ignore', 'ignore', 'pipe'], encoding: 'utf8' };
      const { stderr } = spawnSync(process.execPath, ['-r', write('../peak.cjs', report), CLI, ...args], options);
      return Number(stderr.trim().split('\n').at(-1)) / 1024;
    },
    remove: () => rmSync(dir, { recursive: true }),
  };
}

export function median(times, measure) {
  return Array.from({ length: times }, (_, at) => measure(at)).sort((a, b) => a - b)[Math.floor(times / 2)];
}

export async function medianOf(times, measure) {
  const figures = [];
  for (let at = 0; at < times; at++) figures.push(await measure(at));
  return median(times, (at) => figures[at]);
}

/** Each column is a list of names with their figures. */
export function printColumns(title, shapes, columns) {
  printTable(
    [title, ...shapes.map(({ name }) => name)],
    columns[0].map(([name], row) => [name, ...columns.map((column) => column[row][1])]),
  );
}

export function printTable(columns, rows) {
  const line = (cells) =>
    `| ${cells.map((cell) => (typeof cell === 'number' ? cell.toLocaleString('en', { maximumFractionDigits: cell < 10 ? 1 : 0 }) : cell)).join(' | ')} |`;
  console.log([line(columns), line(columns.map(() => '---')), ...rows.map(line), ''].join('\n'));
}
