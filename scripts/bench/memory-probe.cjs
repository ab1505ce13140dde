// Loaded into the runner, to tell the benchmark its memory when asked.
process.on('message', () => {
  globalThis.gc();
  process.send([process.memoryUsage().heapUsed / 2 ** 20, process.resourceUsage().maxRSS / 2 ** 10]);
});
// Worker threads inherit `--require`, but have no IPC channel.
process.channel?.unref();
