/** Whether a context-task-planning task's files agree with its `state.json`, and making them agree. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import * as v from 'valibot';
import { editJson } from '../../formats/json-file';
import {
  agrees,
  findMirror,
  HOT_CONTEXT,
  LIST_MIRRORS,
  listedIn,
  plain,
  planMirrors,
  progressMirrors,
  setList,
  setMirror,
  type Mirror,
} from '../../formats/layouts/ctp-mirrors';
import { findingsOf, progressOf, taskPlanOf } from '../../formats/layouts/ctp-papers';
import { KEBAB_CASE, REQUIRED_KEYS, taskStateSchema, type TaskState } from '../../formats/layouts/ctp-state';
import { lineAtOffset } from '../../formats/lines';
import type { InPlacePlan } from '../../model/layouts';
import { DELEGATES_DIR, FINDINGS_FILE, PLANNING_DIR } from '../../model/paths';
import { describeProblem, firstError, type Problem } from '../../model/problem';
import { utcSecondsOf } from '../../model/time';
import { isFolder } from '../../store/disk';
import type { Files } from '../../store/files';
import { CTP, openDelegatesOf, planningRegistry, readTaskState, stateFileOf } from '../../store/layouts/ctp-state';
import { briefFileOf, delegateIdsIn, delegatesIn, readMemory, resultFileOf } from '../../store/memory';
import { orProblem } from '../../store/scan';
import { planInFocus, planToEdit } from '../focus';
import { editMemory } from '../memory-edits';
import { defineOperation, defineQuery, type Context } from '../operation';
import { assertReadable } from './adapter';
import { keeperOf, standingOf } from './ctp';
import { editPaper, editState, filesAfter, progressFileOf } from './ctp-state';
import { planReference } from './plans';

/** The lists that its validator compares. */
const COMPARED_LISTS = LIST_MIRRORS.filter(({ key }) => key === 'acceptance_criteria' || key === 'edge_cases');
const LEAST_PHASES = 4;

interface Finding extends Problem {
  /** Absent where only a person can say what is right. */
  fix?(context: Context): void;
}

interface Examined {
  files: Files;
  plan: InPlacePlan;
  state: TaskState;
}

function aboutState({ files, plan, state }: Examined): Finding[] {
  const file = stateFileOf(plan);
  const stored = files.readJson(file, v.record(v.string(), v.unknown()));
  const findings: Finding[] = [];
  const add = (key: string, severity: Problem['severity'], message: string, fix?: Finding['fix']): void => {
    const text = files.read(file) ?? '';
    findings.push({ file, line: lineAtOffset(text, Math.max(text.indexOf(`"${key}"`), 0)), severity, message, fix });
  };
  const setting =
    (values: Partial<TaskState>): Finding['fix'] =>
    (context) =>
      editState(context, plan, 'Repaired.', () => values);

  for (const key of REQUIRED_KEYS.filter((required) => !(required in stored)))
    add(key, 'error', t('The key {0} is missing.', key), (context) => {
      const time = utcSecondsOf(context.now);
      const known = { source_path: plan.workspace, planning_path: `${PLANNING_DIR}/${plan.name}`, title: plan.title };
      const values = { ...state, ...standingOf(state), ...known, created_at: time, updated_at: time };
      editMemory(context, file, (text) => editJson(text, [key], values[key]));
    });
  for (const key of Object.keys(stored).filter((given) => !(given in taskStateSchema.entries)))
    add(key, 'warning', t('Its schema does not allow the key {0}.', key));
  if (state.slug !== plan.name)
    add('slug', 'warning', t('{0} must be "{1}".', 'slug', plan.name), setting({ slug: plan.name }));
  if (state.phases.length < LEAST_PHASES) add('phases', 'warning', t('Its schema asks for at least four phases.'));
  if (!['', 'archive', ...state.phases.map(({ id }) => id)].includes(state.current_phase)) {
    const { current_phase } = standingOf(state);
    add(
      'current_phase',
      'error',
      t('{0} has no phase "{1}".', plan.id, state.current_phase),
      setting({ current_phase }),
    );
  }

  const { repo_scope: scope, primary_repo: primary, delegation } = state;
  if (scope.some((id, at) => !KEBAB_CASE.test(id) || scope.indexOf(id) < at))
    add('repo_scope', 'error', t('Each repository must be named once, by its id.'));
  const registered = orProblem(findings, () => planningRegistry(files, plan.workspace).repos) ?? [];
  for (const id of scope.filter((named) => !registered.some((repo) => repo.id === named)))
    add('repo_scope', 'warning', t('"{0}" is not a registered repository of {1}.', id, plan.workspace));
  if (primary !== '' && !scope.includes(primary))
    add(
      'primary_repo',
      'error',
      t('The primary repository must be in the scope.'),
      setting({ primary_repo: scope[0] ?? '' }),
    );

  const open = openDelegatesOf(files, plan);
  if (delegation.active.toSorted().join() !== open.toSorted().join()) {
    const lanes = delegateIdsIn(plan.dir);
    const isWrong = delegation.active.some((id, at) => !lanes.includes(id) || delegation.active.indexOf(id) < at);
    const message = t('{0} must be "{1}".', 'delegation.active', open.join(', '));
    add('delegation', isWrong ? 'error' : 'warning', message, setting({ delegation: { ...delegation, active: open } }));
  }
  return findings;
}

function aboutFiles({ files, plan, state }: Examined): Finding[] {
  const findings: Finding[] = [];
  const lanes = delegateIdsIn(plan.dir).map((id) => join(plan.dir, DELEGATES_DIR, id));
  const wanted: [string, () => string][] = [
    [plan.file, () => taskPlanOf(state)],
    [progressFileOf(plan), () => progressOf(state)],
    [join(plan.dir, FINDINGS_FILE), () => findingsOf(state)],
    ...lanes.flatMap((dir): [string, () => string][] => [
      [briefFileOf(dir), () => '# Brief\n'],
      [resultFileOf(dir), () => '# Result\n'],
    ]),
  ];
  if (!isFolder(join(plan.dir, DELEGATES_DIR))) wanted.push([keeperOf(plan.dir), () => '']);
  for (const [file, textOf] of wanted) {
    const fix = (context: Context): void => editMemory(context, file, textOf);
    if (orProblem(findings, () => files.read(file) === undefined))
      findings.push({ file, line: 1, severity: 'error', message: t('This file is missing.'), fix });
  }
  delegatesIn(files, plan.dir, findings);
  return findings;
}

function aboutMirrors(files: Files, file: string, mirrors: Mirror[]): Finding[] {
  const text = readMemory(files, file);
  const compared = mirrors.filter(({ isRequired, phase }) => isRequired || phase);
  return (orProblem([], () => files.read(file)) === undefined ? [] : compared).flatMap((mirror): Finding[] => {
    const { heading, label, value, phase } = mirror;
    const found = findMirror(text, mirror);
    // A goal that only the Markdown has is still being drafted.
    if (found ? agrees(mirror, found.value) || (label === 'Goal' && value === '') : phase) return [];
    const isError = heading === HOT_CONTEXT && (found ? label !== 'Goal' : !label.includes('Repo'));
    return [
      {
        file,
        line: (found?.at ?? 0) + 1,
        severity: isError ? 'error' : 'warning',
        message: found
          ? t('{0} says "{1}", where state.json has "{2}".', phase?.id ?? label, found.value, value)
          : t('{0} has no line "{1}".', heading, label),
        fix: (context) => editPaper(context, file, (before) => setMirror(before, mirror)),
      },
    ];
  });
}

function aboutLists({ files, plan, state }: Examined): Finding[] {
  return COMPARED_LISTS.flatMap((list) => {
    const listed = listedIn(readMemory(files, plan.file), list);
    const wanted = state[list.key];
    const place = { file: plan.file, line: 1, severity: 'warning' } as const;
    const fix = (context: Context): void => editPaper(context, plan.file, (text) => setList(text, list, [], wanted));
    return [
      ...wanted
        .filter((entry) => !listed.includes(plain(entry)))
        .map((entry) => ({ ...place, message: t('{0} has no line "{1}".', list.heading, entry), fix })),
      ...listed
        .filter((entry) => !wanted.map(plain).includes(entry))
        .map((entry) => ({ ...place, message: t('{0} has "{1}", which state.json lacks.', list.heading, entry) })),
    ];
  });
}

const CHECKS: ((subject: Examined) => Finding[])[] = [
  aboutState,
  aboutFiles,
  ({ files, plan, state }) => aboutMirrors(files, plan.file, planMirrors(state)),
  ({ files, plan, state }) => aboutMirrors(files, progressFileOf(plan), progressMirrors(state)),
  aboutLists,
];

function problemsOf(files: Files, plan: InPlacePlan): (Problem & { fixable: boolean })[] {
  const state = firstError(plan.problems) ? undefined : readTaskState(files, plan);
  const findings: Finding[] = state ? CHECKS.flatMap((check) => check({ files, plan, state })) : plan.problems;
  return findings.map(({ file, line, severity, message, ...rest }) => ({
    file,
    line,
    severity,
    message,
    fixable: 'fix' in rest && rest.fix !== undefined,
  }));
}

export const validateTask = defineQuery({
  describe: () => t("Check that a state.json task's files agree with its state"),
  input: () => v.object({ id: planReference() }),
  read(catalog, { id }) {
    const plan = planInFocus(catalog, id, CTP);
    const problems = problemsOf(catalog.files, plan);
    return { id: plan.id, valid: !firstError(problems), problems };
  },
});

export const fixTask = defineOperation({
  chat: true,
  describe: () => t("Bring a state.json task's files in step with its state"),
  input: () => v.object({ id: planReference() }),
  propose(context, { id }) {
    const plan = planToEdit(context.catalog, id, CTP);
    assertReadable(plan);
    // Each check sees what the ones before it mended.
    for (const check of CHECKS) {
      const files = filesAfter(context);
      for (const finding of check({ files, plan, state: readTaskState(files, plan) })) finding.fix?.(context);
    }
    const left = problemsOf(filesAfter(context), plan);
    return {
      summary: t('Bring the files of {0} in step with its state', plan.id),
      details: left.length > 0 ? [t('These are left for you:'), ...left.map(describeProblem)] : [],
      result: { id: plan.id, problems: left },
    };
  },
});
