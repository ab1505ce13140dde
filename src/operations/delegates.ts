/** Delegate lanes: bounded questions that someone else answers in a folder of their own. */
import { t } from '@vscode/l10n';
import { basename, join } from 'node:path';
import * as v from 'valibot';
import { DELEGATE_KINDS, kindOf, promotionOf, RESULT_HEADINGS, type DelegateStatus } from '../formats/delegate-files';
import { editJson } from '../formats/json-file';
import { oneLine, withPlainLineEnds } from '../formats/lines';
import { appendLines } from '../formats/memory-files';
import { asPlanText } from '../formats/plan-edits';
import { DELEGATES_DIR, FINDINGS_FILE, shownFrom } from '../model/paths';
import { Refusal } from '../model/problem';
import { utcSecondsOf } from '../model/time';
import type { Catalog } from '../store/catalog';
import { assertAbsent, exists } from '../store/disk';
import {
  briefFileOf,
  delegateIdsIn,
  readDelegate,
  usableMemory,
  resultFileOf,
  statusFileOf,
  type Delegate,
} from '../store/memory';
import { assertWriter, subjectInFocus } from './focus';
import { choice, flag, line, someText, taskReference, text, type Input, type Optional } from './inputs';
import { folderName } from './memory';
import { editMemory } from './memory-edits';
import { defineOperation, defineQuery, type Context, type Operation } from './operation';
import type { Subject } from './subject';

const MAX_TITLE = 100;
const NAME_WORDS = 4;

export const laneChoice = (): { name: Input<string> } & Optional<{ id: string }> => ({
  name: line(t("The delegate's name")),
  id: v.optional(taskReference()),
});

export interface Lane {
  subject: Subject;
  lane: Delegate;
}

export function findLane(catalog: Catalog, { id, name }: { id?: string; name: string }): Lane {
  const subject = subjectInFocus(catalog, id);
  if (!delegateIdsIn(subject.dir).includes(name)) throw new Refusal(t('{0} has no delegate "{1}".', subject.id, name));
  return { subject, lane: readDelegate(catalog.files, subject.dir, name) };
}

function setLane(context: Context, { subject, lane }: Lane, values: Partial<Delegate>): Delegate {
  const entries = Object.entries({ ...values, updated_at: utcSecondsOf(context.now) });
  editMemory(context, statusFileOf(lane.dir), (before) =>
    entries.reduce((json, [key, value]) => editJson(json, [key], value), before),
  );
  const changed = { ...lane, ...values };
  subject.afterDelegateChange?.(context, changed);
  return changed;
}

export const listDelegates = defineQuery({
  describe: () => t("List a task's delegates"),
  input: () => v.object({ id: v.optional(taskReference()) }),
  read(catalog, { id }): Delegate[] {
    const { dir } = subjectInFocus(catalog, id);
    return delegateIdsIn(dir).map((name) => readDelegate(catalog.files, dir, name));
  },
});

export const createDelegate = defineOperation({
  describe: () => t('Open a delegate lane for one bounded question; its name and kind are inferred unless given'),
  input: () =>
    v.object({
      question: someText(t('What the delegate is to find out')),
      name: v.optional(folderName(t("The delegate's name"))),
      kind: v.optional(choice(t('The kind of work'), DELEGATE_KINDS)),
      start: flag(t('Mark it as running')),
      id: v.optional(taskReference()),
    }),
  propose(context, { question, name, kind = kindOf(question), start, id }) {
    const { catalog, now } = context;
    const subject = subjectInFocus(catalog, id);
    subject.assertOpen();
    const dirOf = (laneName: string): string => join(subject.dir, DELEGATES_DIR, laneName);
    const stem = (question.toLowerCase().match(/[a-z0-9]{1,15}/g) ?? [kind]).slice(0, NAME_WORDS).join('-');
    let dir = dirOf(name ?? stem);
    if (name !== undefined) assertAbsent(dir);
    for (let number = 2; exists(dir); number++) dir = dirOf(`${stem}-${number}`);
    const title = oneLine(question).slice(0, MAX_TITLE);
    const status: DelegateStatus = start ? 'running' : 'pending';
    const record = {
      schema_version: '1.0.0',
      task_slug: basename(subject.dir),
      delegate_id: basename(dir),
      title,
      kind,
      status,
      brief_path: shownFrom(subject.baseDir, briefFileOf(dir)),
      result_path: shownFrom(subject.baseDir, resultFileOf(dir)),
      created_at: utcSecondsOf(now),
      updated_at: utcSecondsOf(now),
    };
    editMemory(context, statusFileOf(dir), () => `${JSON.stringify(record, null, 2)}\n`);
    editMemory(
      context,
      briefFileOf(dir),
      () => `# Brief: ${asPlanText(title)}\n\n${question}\n\nWrite only in this folder. Answer in result.md.\n`,
    );
    editMemory(context, resultFileOf(dir), () => EMPTY_RESULT);
    subject.afterDelegateChange?.(context, { id: basename(dir), status });
    return {
      summary: t('Open the delegate {0}', basename(dir)),
      result: { id: basename(dir), dir, title, kind, status },
    };
  },
});

export const EMPTY_RESULT = `${['# Result', ...RESULT_HEADINGS.map((heading) => `## ${heading}`)].join('\n\n')}\n`;

export function moveLane(
  context: Context,
  found: Lane,
  from: DelegateStatus[],
  status: DelegateStatus,
  summary: string,
): Delegate {
  const { lane } = found;
  if (!from.includes(lane.status))
    throw new Refusal(t('The delegate {0} is {1}, so it cannot become {2}.', lane.id, lane.status, status));
  // What a blocked lane had to say is not its answer.
  const afresh = lane.status === 'blocked' && status !== 'blocked' && status !== 'cancelled';
  return setLane(context, found, {
    status,
    ...(afresh && { summary: '', promoted_findings: [] }),
    ...(summary !== '' && { summary }),
  });
}

const moveInput = (): v.ObjectSchema<
  ReturnType<typeof laneChoice> & { summary: v.OptionalSchema<Input<string>, ''> },
  undefined
> => v.object({ ...laneChoice(), summary: v.optional(text(t('What came of it')), '') });

function laneMove(
  describe: () => string,
  from: DelegateStatus[],
  to: DelegateStatus,
): Operation<ReturnType<typeof moveInput>, Delegate> {
  return {
    describe,
    input: moveInput,
    propose: (context, input) => ({
      summary: t('Mark {0} as {1}', input.name, to),
      result: moveLane(context, findLane(context.catalog, input), from, to, input.summary),
    }),
  };
}

export const DELEGATE_MOVES = {
  start: laneMove(() => t('Mark a delegate as running'), ['pending'], 'running'),
  block: laneMove(() => t('Mark a delegate as blocked'), ['pending', 'running'], 'blocked'),
  resume: laneMove(() => t('Mark a blocked delegate as running again'), ['blocked'], 'running'),
  cancel: laneMove(() => t('Cancel a delegate'), ['pending', 'running', 'blocked'], 'cancelled'),
  complete: laneMove(() => t('Mark a delegate as complete'), ['pending', 'running', 'blocked'], 'complete'),
};

export const promoteDelegate = defineOperation({
  describe: () => t("Copy a delegate's result to the task's findings, once"),
  input: () => v.object(laneChoice()),
  propose(context, input) {
    const { subject, lane } = findLane(context.catalog, input);
    assertWriter(subject);
    const { files } = context.catalog;
    const results = [usableMemory(files, resultFileOf(lane.dir)), lane.summary]
      .map(promotionOf)
      .filter((lines) => lines.length > 0);
    const heading = `Delegate: ${asPlanText(lane.title)} (${lane.id})`;
    const findings = `${withPlainLineEnds(usableMemory(files, join(subject.dir, FINDINGS_FILE)))}\n\n`;
    const found = results.find((lines) => !findings.includes([heading, '', ...lines, '', ''].join('\n')));
    if (lane.promoted_findings.length > 0 || (results.length > 0 && !found))
      throw new Refusal(t('The delegate {0} is already promoted.', lane.id));
    if ((lane.status !== 'complete' && lane.status !== 'blocked') || !found)
      throw new Refusal(t('The delegate {0} must be complete or blocked, and have a result.', lane.id));
    editMemory(context, join(subject.dir, FINDINGS_FILE), (before) =>
      appendLines(before, 'Findings', ['', `### ${heading}`, '', ...found, '']),
    );
    return {
      summary: t('Add to {0} of {1}', FINDINGS_FILE, subject.id),
      result: setLane(context, { subject, lane }, { promoted_findings: [heading] }),
    };
  },
});
