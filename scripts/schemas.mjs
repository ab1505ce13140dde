import { toJsonSchema } from '@valibot/to-json-schema';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { require } from 'tsx/cjs/api';

/** Gives the editor JSON schemas of the config files, made from the very schemas that read them. */
export async function writeSchemas(dir) {
  const { configSchema, panelsSchema, settingsSchema } = require('../src/formats/config-files.ts', import.meta.url);
  for (const [name, schema] of Object.entries({
    config: configSchema,
    panels: panelsSchema,
    settings: settingsSchema,
  })) {
    const json = { ...toJsonSchema(schema), allowComments: true, allowTrailingCommas: true };
    await writeFile(join(dir, `${name}.schema.json`), JSON.stringify(json));
  }
}
