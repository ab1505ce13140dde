/** The simple commands in a shell script, as far as they can be told without running it. */

const SHELL = /(^|\/)((ba|da|k|z)?sh|eval|pwsh|powershell)$/;
const HERE_DOCUMENT = /<<-?[ \t]*(['"]?)(\w+)\b\1([^\n]*)\n(.*?)\n[ \t]*\2(?=\n|$)/gs;
const TOKEN = /#[^\n]*|(?<end>[;&|()`\n])|(?<word>(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|[^\s;&|()`'"\\])+)/gs;
const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs;
const SUBSTITUTION = /\\.|\$\(([^)]*)\)|`([^`]*)`/gs;
const ASSIGNMENT = /^\w+=/;
/** Each is followed by a command, after any options of its own. */
const LAUNCHERS = new Set(
  '! { if then elif else while until do time exec command env sudo nohup nice timeout xargs node npx npm pnpm pnpx yarn bun bunx'.split(
    ' ',
  ),
);

/** The arguments of each call of a program: also through `npx` or the like, in `$(…)`, or in a script for another shell. */
export function callsIn(script: string, program: RegExp): string[][] {
  return commandsIn(script).flatMap((words) => {
    const args = argumentsOf(words, program);
    if (args) return [args];
    const scripts = argumentsOf(words, SHELL);
    return scripts ? [...new Set([...scripts, scripts.join(' ')])].flatMap((inner) => callsIn(inner, program)) : [];
  });
}

function argumentsOf(words: string[], program: RegExp): string[] | undefined {
  const first = words.findIndex((word) => !ASSIGNMENT.test(word));
  const isLaunched = LAUNCHERS.has(words[first]?.split('/').at(-1) ?? '');
  const at = words.findIndex((word, index) => (index === first || isLaunched) && program.test(word));
  // As in `npx -p NAME NAME`.
  return at < 0 ? undefined : words.slice(at + (program.test(words[at + 1] ?? '') ? 2 : 1));
}

function commandsIn(script: string): string[][] {
  const commands: string[][] = [];
  const words: string[] = [];
  for (const { groups: { end, word } = {} } of withoutData(script).replaceAll('\\\n', '').matchAll(TOKEN)) {
    if (end !== undefined) commands.push(words.splice(0));
    if (word === undefined) continue;
    words.push(
      word.replace(QUOTED, (_, single?: string, double?: string, escaped?: string) => {
        for (const [, inner, older] of double?.matchAll(SUBSTITUTION) ?? [])
          commands.push(...commandsIn(inner ?? older ?? ''));
        return single ?? escaped ?? double?.replace(/\\(["\\$`])/g, '$1') ?? '';
      }),
    );
  }
  return [...commands, words];
}

/** A here-document is only text, unless a shell is to read it. */
function withoutData(script: string): string {
  return script.replace(HERE_DOCUMENT, (_, _quote, _name, rest: string, body: string, at: number) => {
    const line = script.slice(script.lastIndexOf('\n', at) + 1, at) + rest;
    const isScript = line.split(/[\s|]+/).some((word) => SHELL.test(word));
    return isScript ? `${rest}\n${body}` : rest;
  });
}
