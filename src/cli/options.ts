/** Builds a command's arguments and options from an operation's input schema. */
import { Option, type Command } from 'commander';
import { fieldsOf, type InputSchema, type RawInput } from '../operations/operation';

/** Gives the function that collects the parsed values. A positional field is also accepted as an option. */
export function addInput(command: Command, schema: InputSchema, positionals: string[] = []): () => RawInput {
  const fields = fieldsOf(schema).map(({ key, type, description }) => {
    const flag = `--${key.replaceAll('_', '-')}`;
    const option = new Option(type === 'boolean' ? flag : `${flag} <${type === 'number' ? 'n' : 'text'}>`, description);
    if (type === 'number') option.argParser(asNumber);
    if (type === 'array') option.argParser((text, earlier: string[] | undefined) => [...(earlier ?? []), text]);
    command.addOption(option.hideHelp(positionals.includes(key)));
    return { key, type, description, name: option.attributeName() };
  });
  for (const key of positionals) command.argument(`[${key}]`, fields.find((field) => field.key === key)?.description);

  return () =>
    Object.fromEntries(
      fields.flatMap(({ key, type, name }): [string, unknown][] => {
        const argument = command.args[positionals.indexOf(key)];
        if (argument !== undefined) return [[key, type === 'number' ? asNumber(argument) : argument]];
        const value: unknown = command.getOptionValue(name);
        return value === undefined ? [] : [[key, value]];
      }),
    );
}

function asNumber(text: string): number {
  return text.trim() === '' ? NaN : Number(text);
}
