/**
 * Compiling a command takes longer than running it on a small root. Node 20 cannot keep compiled code by itself, so this
 * keeps it beside the programs: whoever can write there can change the programs too.
 */
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** A program that lives long has run most of its code by then, and may never exit in an orderly way. */
const WARM_MS = 3_000;

type ModuleBody = (module: object, require: NodeJS.Require, filename: string, dirname: string) => void;

/** Runs another program of the build, and gives its exports. Each `use` runs other code, so has a cache of its own. */
export function runCompiled(program: string, use: string): unknown {
  const filename = join(__dirname, `${program}.js`);
  // V8 takes any source of the same length for the same.
  const name = [program, use.replace(/\W/g, '_'), process.versions.v8, statSync(filename).mtimeMs].join('-');
  const cache = join(__dirname, '.compiled', name);
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const source = `(function (module, require, __filename, __dirname) {${readFileSync(filename, 'utf8')}\n})`;
  const script = new Script(source, { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) {
    // A command that failed may be a mistyped one.
    process.once('exit', (code) => code === 0 && save(script, cache));
    setTimeout(() => save(script, cache), WARM_MS).unref();
  }
  const module = { exports: {} };
  (script.runInThisContext() as ModuleBody)(module, require, filename, __dirname);
  return module.exports;
}

function save(script: Script, cache: string): void {
  try {
    accessSync(__dirname, constants.W_OK);
    mkdirSync(join(cache, '..'), { recursive: true });
    // V8 trusts what it is given, so the file must never be seen in part, even after a power cut.
    writeFileSync(`${cache}.${process.pid}`, script.createCachedData(), { flush: true });
    renameSync(`${cache}.${process.pid}`, cache);
  } catch {
    // An install that we may not write to, or a full disk. The next run compiles again.
  }
}
