import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { readyQueue } from './holds';
import { count } from './inputs';
import { defineQuery } from './operation';

export const listQueue = defineQuery({
  describe: () => t('List the tasks that can start, in the order they would run'),
  input: () => v.object({ limit: v.optional(count(t('Show at most this many'), 1)) }),
  read: (catalog, { limit }) => readyQueue(catalog).slice(0, limit),
});
