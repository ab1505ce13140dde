/** A tool's description and schema, from those of its actions. A chat pays for them on every turn, so they are terse. */
import type { StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import * as v from 'valibot';
import type { Field } from '../operations/operation';
import type { Tool } from './tools';

export function describeTool(tool: Tool): string {
  return Object.entries(tool)
    .map(([name, { fields, description }]) => {
      const keys = fields.map(({ key, isRequired }) => (isRequired ? key : `${key}?`));
      return `${name}(${keys.join(',')}) ${description}`.trimEnd();
    })
    .join('\n');
}

function schemaOf({ type }: Field, namesakes: Field[]): v.GenericSchema {
  if (namesakes.every(({ options }) => options))
    return v.picklist([...new Set(namesakes.flatMap(({ options = [] }) => options))]);
  return { string: v.string(), number: v.number(), boolean: v.boolean(), array: v.array(v.string()) }[type];
}

/** Only the types. Each action's own schema judges the values, and its operation the fields that a chat may not give. */
export function inputOfTool(tool: Tool): v.GenericSchema<unknown, { action: string; page?: number | undefined }> {
  const fields = Object.values(tool).flatMap((action) => action.fields);
  const entries = fields.map((field): [string, v.GenericSchema] => {
    const namesakes = fields.filter(({ key }) => key === field.key);
    return [field.key, v.optional(schemaOf(field, namesakes))];
  });
  return v.looseObject({
    action: v.picklist(Object.keys(tool)),
    ...Object.fromEntries(entries),
    page: v.optional(v.number()),
  });
}

/** Without `$schema`, which would only name the protocol's default dialect. */
export function listed<Output>(schema: v.GenericSchema<unknown, Output>): StandardSchemaWithJSON<unknown, Output> {
  const standard = toStandardJsonSchema(schema)['~standard'];
  const input: typeof standard.jsonSchema.input = (options) => ({
    ...standard.jsonSchema.input(options),
    $schema: undefined,
  });
  return { '~standard': { ...standard, jsonSchema: { ...standard.jsonSchema, input } } };
}
