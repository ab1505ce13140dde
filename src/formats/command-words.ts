/** The arguments that name a command, and whatever follows them, without the options. */
export function wordsIn(args: string[]): string[] {
  return args.filter((arg, at) => !arg.startsWith('-') && args[at - 1] !== '--root');
}
