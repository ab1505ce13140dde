import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { count, flag, line, taskReference, type Flags, type Optional } from './inputs';

type RunFields = Optional<{ id: string; projects: number; until: string }> &
  Flags<'auto' | 'overnight' | 'all' | 'detach' | 'replay'>;

/** One answers a question that is meant for a person, and the other reaches beyond the chat's root. */
export const RUN_FLAGS_KEPT_FROM_CHAT = ['replay', 'all'] as const;

/** What a run can be asked to do. With none of it, the run takes the first task of the queue. */
export const runInput = (): v.ObjectSchema<RunFields, undefined> =>
  v.object({
    id: v.optional(taskReference()),
    projects: v.optional(count(t('Run the first task of this many projects, side by side'), 1)),
    auto: flag(t('Go on until the queue is empty or a task is blocked')),
    overnight: flag(
      t('Like auto, with doubled iteration caps. It never waits for you, and goes on past a blocked task'),
    ),
    all: flag(t('Draw on every root that you have set up')),
    until: v.optional(
      v.pipe(
        line(t('Pause at this time of day, as in 07:00')),
        v.regex(/^([01]?\d|2[0-3]):[0-5]\d$/, t('It must be a time like 07:00.')),
      ),
    ),
    replay: flag(t('Run an interrupted run: step again without asking')),
    detach: flag(t('Run in the background')),
  });
