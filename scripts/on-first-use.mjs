/**
 * Loading code costs a command more than reading a small root does. So the large libraries are built as files of their
 * own, and they and Node's slower modules load when one of their members is first used, not when they are imported.
 */
import { build } from 'esbuild';

/** By the file that holds them. */
const LIBRARIES = {
  acp: ['@agentclientprotocol/sdk'],
  lockfile: ['proper-lockfile'],
  'markdown-it': ['markdown-it'],
  mcp: ['@modelcontextprotocol/server', '@modelcontextprotocol/server/stdio'],
  picomatch: ['picomatch'],
  spawn: ['cross-spawn', 'which'],
  yaml: ['yaml'],
};
/** `vscode` is loaded already, but esbuild would copy its hundreds of members for each module that imports it. */
const SLOW_BUILT_INS =
  /^vscode$|^(node:)?(assert|child_process|crypto|os|stream|tty|v8|(fs|readline|timers)\/promises)$/;

const fileHolding = (name) => Object.keys(LIBRARIES).find((file) => LIBRARIES[file].includes(name));

export function buildLibraries(options) {
  return Promise.all(
    Object.entries(LIBRARIES).map(([file, names]) => {
      const stdin = {
        contents: names.map((name) => `export * as '${name}' from '${name}';`).join(''),
        resolveDir: '.',
      };
      // The lock is given our own `fs`, and this one would patch it for the whole process.
      const alias = { 'graceful-fs': 'node:fs' };
      return build({ ...options, alias, stdin, outdir: undefined, outfile: `${options.outdir}/lib/${file}.js` });
    }),
  );
}

/** esbuild copies a module's own members at import, and keeps its prototype. So the members come from the prototype. */
function standIn(name) {
  const file = fileHolding(name);
  const load = file ? `require('./lib/${file}.js')['${name}']` : `require('${name}')`;
  return `let real;
    const get = (_, key) => (real ??= ${load})[key];
    module.exports = Object.create(new Proxy({}, { get }), { __esModule: { value: true } });`;
}

export const onFirstUse = {
  name: 'on-first-use',
  setup(plugin) {
    const namespace = 'on-first-use';
    plugin.onResolve({ filter: /^/, namespace }, ({ path }) => ({ path, external: true }));
    plugin.onResolve({ filter: /^[^.]/ }, ({ path }) =>
      fileHolding(path) || SLOW_BUILT_INS.test(path) ? { path, namespace } : undefined,
    );
    plugin.onLoad({ filter: /^/, namespace }, ({ path }) => ({ contents: standIn(path) }));
  },
};
