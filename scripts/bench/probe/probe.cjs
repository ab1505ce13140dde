/** An extension that shares the host with ours, and answers the benchmark's questions about it over a socket. */
const { createServer } = require('node:http');
const { Session } = require('node:inspector/promises');
const Module = require('node:module');
const { monitorEventLoopDelay } = require('node:perf_hooks');
const { setTimeout: sleep } = require('node:timers/promises');
const vscode = require('vscode');

const ID = 'plan-manager.plan-manager';

exports.activate = () => {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  const answers = {
    /** Loading our code and calling `activate`, without VS Code's own work around them. */
    async activate() {
      const extension = vscode.extensions.getExtension(ID);
      const load = Module._load;
      let spent = 0;
      const timed = (work) => {
        const began = performance.now();
        const result = work();
        spent += performance.now() - began;
        return result;
      };
      Module._load = (request, ...rest) => {
        if (!request.startsWith(extension.extensionPath)) return load(request, ...rest);
        Module._load = load;
        const { activate } = timed(() => load(request, ...rest));
        return { activate: (context) => timed(() => activate(context)) };
      };
      await extension.activate();
      if (spent === 0) throw new Error('The extension was not loaded by this call.');
      return spent;
    },
    watch: () => (delay.reset(), delay.enable()),
    longestBlock: () => (delay.disable(), delay.max / 1e6),
    /** By the profiler, since VS Code itself is never quite idle. */
    async ownTimeIn(seconds) {
      const session = new Session();
      session.connect();
      await session.post('Profiler.enable');
      await session.post('Profiler.start');
      await sleep(seconds * 1_000);
      const { nodes, samples, timeDeltas } = (await session.post('Profiler.stop')).profile;
      const ours = new Set();
      for (const { id, callFrame, children = [] } of nodes) {
        if (ours.has(id) || callFrame.url.includes(ID)) for (const node of [id, ...children]) ours.add(node);
      }
      return samples.reduce((sum, id, at) => sum + (ours.has(id) ? timeDeltas[at] / 1e3 : 0), 0);
    },
    async run(call) {
      const revive = (_key, value) =>
        value?.file ? vscode.Uri.file(value.file) : value?.position ? new vscode.Position(...value.position) : value;
      await vscode.commands.executeCommand(...JSON.parse(decodeURIComponent(call), revive));
    },
  };
  createServer(async (request, response) => {
    const [, name, argument] = request.url.split('/');
    try {
      response.end(JSON.stringify({ answer: await answers[name](argument) }));
    } catch (error) {
      response.end(JSON.stringify({ error: String(error) }));
    }
  }).listen(process.env.PROBE_SOCKET);
};
